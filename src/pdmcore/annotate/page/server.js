// Calls to the server. Addresses are relative, as the page's own path holds the token.

export class ServerError extends Error {
  constructor(message, status) {
    super(message);
    this.isConflict = status === 409;
  }
}

async function request(path, options) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch {
    throw new ServerError(
      "the server does not answer: run the command again, and open its address",
    );
  }
  if (response.ok) return response;
  const isOurs = response.headers.get("content-type") === "application/json";
  throw new ServerError(
    isOurs ? (await response.json()).error : await response.text(),
    response.status,
  );
}

export async function call(method, path, body) {
  return (await request(path, { method, body: JSON.stringify(body) })).json();
}

export async function fetchBitmap(path) {
  return createImageBitmap(await (await request(path)).blob());
}
