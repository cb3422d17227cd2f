export function createLinks() {
  const links = new Map();
  return {
    add(url) {
      const code = (links.size + 1000).toString(36);
      links.set(code, { url });
      return code;
    },
    find: (code) => links.get(code),
  };
}
