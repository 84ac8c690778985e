export type ErrorCode =
  | 'not-a-pack'
  | 'truncated'
  | 'corrupt'
  /** A sound pack that needs a newer release of this package. */
  | 'unsupported'
  | 'too-large'
  | 'network'
  /** The pack lacks what the call needs, as an early preview lacks what rays do. */
  | 'missing'
  /** The answer depends on a tile that is not in memory. */
  | 'not-loaded'
  | 'argument'
  | 'disposed';

export class ScenepackError extends Error {
  override readonly name = 'ScenepackError';

  constructor(readonly code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
  }
}

/** Puts a file's name before the message of a ScenepackError. Other errors pass as they are. */
export function inFile(name: string, error: unknown): unknown {
  if (!(error instanceof ScenepackError)) return error;
  return new ScenepackError(error.code, `${name}: ${error.message}`, { cause: error.cause });
}
