// Requests to the server. Every address is relative, so each carries the token in the page's own.

export const page = crypto.randomUUID();

export async function request(name, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${name}`, options).catch(() => {
    throw new Error("The editor does not answer. Is waypad edit still running?");
  });
  if (response.ok) return response.json();
  const answer = await response.json().catch(() => ({}));
  const message = answer.error ?? `The editor answered with status ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status, answer });
}

export function listen(onNews, onConnection) {
  const source = new EventSource(`api/events?page=${page}`);
  source.onmessage = (event) => onNews(JSON.parse(event.data));
  source.onopen = () => onConnection(true);
  source.onerror = () => onConnection(false);
}
