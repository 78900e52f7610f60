/** Runs pieces of work one after another, in the order that they were given. */
export class Turns {
  private last: Promise<unknown> = Promise.resolve();

  take<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    const turn = this.last.then(work);
    this.last = turn.catch(() => {});
    return turn;
  }
}
