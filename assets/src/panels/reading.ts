// From a file that the user has chosen to its text. The server decodes it.
import { decodeFile } from "../api/client";
import type { SourceFile } from "../api/types";
import { base64, isNotebook } from "../state/source";

const MOST_BYTES = 9_000_000;

export async function readBytes(file: File): Promise<SourceFile> {
  const advice = isNotebook(file)
    ? "clear its outputs to bring it under 9 MB, or use the lacuna command"
    : "open a text of at most about 2 MB";
  if (file.size > MOST_BYTES) throw new Error(`'${file.name}' is too large; ${advice}.`);
  return { name: file.name, content: base64(new Uint8Array(await file.arrayBuffer())) };
}

export const readText = async (file: File) => decodeFile(await readBytes(file));
