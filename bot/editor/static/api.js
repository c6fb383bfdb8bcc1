// Requests to the server. Every address is relative, so each carries the token in the page's own.

import { unpacker } from "./packing.js";

export const page = crypto.randomUUID();

function outcome(status, answer) {
  if (status === 200) return answer;
  const message = answer.error ?? `The editor answered with status ${status}.`;
  throw Object.assign(new Error(message), { status, answer });
}

export async function request(name, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${name}`, options).catch(() => {
    throw new Error("The editor does not answer. Is waypad edit still running?");
  });
  const answer = response.json();
  return outcome(response.status, await (response.ok ? answer : answer.catch(() => ({}))));
}

/** Gives `request` for one name, over a socket for as long as that is open. Await each call before the next. */
export function hotline(name) {
  const socket = new WebSocket(new URL(`api/${name}`, location).href.replace(/^http/, "ws"));
  const unpack = unpacker();
  socket.binaryType = "arraybuffer";
  return async (body) => {
    const reply = socket.readyState === WebSocket.OPEN && await new Promise((resolve) => {
      socket.onmessage = socket.onclose = (event) => resolve(event.data);
      socket.send(JSON.stringify(body));
    });
    return reply ? outcome(...unpack(reply)) : request(name, body);
  };
}

export function listen(onNews, onConnection) {
  const source = new EventSource(`api/events?page=${page}`);
  source.onmessage = (event) => onNews(JSON.parse(event.data));
  source.onopen = () => onConnection(true);
  source.onerror = () => onConnection(false);
}
