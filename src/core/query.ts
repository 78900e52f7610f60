/** The short form of a query. Each item is an expression or a comma list of them. */
export interface ShortQuery {
  readonly by?: string | readonly string[];
  readonly agg?: string | readonly string[];
  readonly where?: string;
  readonly having?: string;
  readonly order?: string | readonly string[];
  readonly limit?: number | string;
}

/** SQL text, or the short form. */
export type Query = string | ShortQuery;

/** Choices that change speed and never values, each with its default first. */
export const TUNING_CHOICES = {
  partial: ['auto', 'on', 'off'],
  key_mode: ['auto', 'normalized', 'serialized'],
  probe: ['auto', 'simd', 'swar'],
  prefetch: ['auto', 'on', 'off'],
} as const;

export type Tuning = {
  readonly [Name in keyof typeof TUNING_CHOICES]: (typeof TUNING_CHOICES)[Name][number];
};

export interface QueryOptions extends Partial<Tuning> {
  /** More groups than this is an error. */
  readonly max_groups?: number;
  /** Stops the work and returns its memory. */
  readonly signal?: AbortSignal;
}
