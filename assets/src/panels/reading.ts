// From a file that the user has chosen to its text. The server decodes it.
import { decodeFile } from "../api/client";
import type { SourceFile } from "../api/types";
import { base64 } from "../state/source";
import { tooLarge } from "../state/sizes";

export async function readBytes(file: File, mostCharacters?: number): Promise<SourceFile> {
  const refusal = tooLarge(file, mostCharacters);
  if (refusal) throw new Error(refusal);
  return { name: file.name, content: base64(new Uint8Array(await file.arrayBuffer())) };
}

export const readText = async (file: File, mostCharacters: number) => decodeFile(await readBytes(file, mostCharacters));
