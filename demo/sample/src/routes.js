export function route(links, { method, path, body }) {
  if (method === "POST") {
    return { status: 201, code: links.add(body.url) };
  }
  const link = links.find(path.slice(1));
  if (!link) return { status: 404 };
  return { status: 302, location: link.url };
}
