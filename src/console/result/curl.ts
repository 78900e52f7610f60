export interface CurlCall {
  readonly url: URL;
  readonly upload?: { readonly fileName: string; readonly sql: string };
  /** The command takes the token from a variable, so that it can be shown and shared. */
  readonly needsToken: boolean;
}

/** Characters that a terminal acts on or hides. A line break inside quotes is harmless. */
const UNPRINTABLE = /(?!\n)[\p{Cc}\p{Cf}]/gu;

/** For bash or zsh. The result comes as CSV. */
export function curlCommand({ url, upload, needsToken }: CurlCall): string {
  const lines = [
    `curl ${upload ? `-X POST ${uploadFlags(upload.fileName)} ` : ''}${quote(`${url}?format=csv`)}`,
    needsToken && '-H "Authorization: Bearer $SWISSAGG_TOKEN"',
    upload && `--url-query ${quote(`sql=${upload.sql}`)}`,
  ];
  return lines.filter(Boolean).join(' \\\n  ');
}

/** To curl, brackets in a name are a pattern and `-` is standard input. To zsh, `=name` is a program's path. */
function uploadFlags(fileName: string): string {
  const path = fileName.replace(/^[-=]/, './$&');
  return `${/[[\]{}\\]/.test(fileName) ? '--globoff ' : ''}-T ${quote(path)}`;
}

function quote(text: string): string {
  if (/^[\w./-]+$/.test(text)) return text;
  const escaped = (character: string): string =>
    `'$'${encodeURIComponent(character).replaceAll('%', '\\x')}''`;
  return `'${text.replaceAll("'", "'\\''").replace(UNPRINTABLE, escaped)}'`;
}
