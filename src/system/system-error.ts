/** An error's cause in plain words, without the code and call that Node puts around it. */
export function causeText(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  if (message.startsWith('EISDIR')) return 'is a directory';
  return /^E[A-Z]+: ([^,]+),/.exec(message)?.[1] ?? message;
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof Error && 'code' in error && error.code === code;
}
