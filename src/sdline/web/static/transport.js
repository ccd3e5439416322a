// Carries the page's requests to `sdline serve`, which answers with sdline.web.answering.answer.
export const installed = true;
export const ready = Promise.resolve();

// A file is sent at every key. It is encoded once, as a blob, which the browser need not copy.
const encoded = new WeakMap();

function bodyOf({ file, ...rest }) {
  if (!file) return JSON.stringify(rest);
  if (!encoded.has(file)) encoded.set(file, new Blob([JSON.stringify(file)]));
  return new Blob(['{"file":', encoded.get(file), ",", JSON.stringify(rest).slice(1)]);
}

export async function ask(tab, request) {
  try {
    const response = await fetch(`api/${tab}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: bodyOf(request),
    });
    return await response.json();
  } catch {
    return { error: { message: "sdline gave no answer. Check that it is still running." } };
  }
}
