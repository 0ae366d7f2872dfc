// The values of the Gradio controls under the editor, as fields of a request.
let values = {};

// editor/ui/page.py calls this with every control's value, by name.
export function configure(given) {
  values = { ...values, ...given };
}

export const chosenEncoding = () => values.encoding?.trim() || undefined;

export function fieldsFor(job) {
  const typed = values.temperature?.trim();
  // What is not a number goes as it is, for the server to explain.
  const temperature = typed ? (Number.isFinite(Number(typed)) ? Number(typed) : typed) : undefined;
  const words = values.words
    ?.split(",")
    .map((word) => word.trim())
    .filter(Boolean);
  const own = {
    fill: { words },
    fix: { traceback: values.traceback },
    docstrings: { style: values.style || undefined },
    rewrite: { strength: values.strength },
  };
  return { steps: values.steps, seed: values.seed ?? 0, temperature, ...own[job] };
}
