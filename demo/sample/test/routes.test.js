import assert from "node:assert/strict";
import { test } from "node:test";
import { createLinks } from "../src/links.js";
import { route } from "../src/routes.js";

const url = "https://example.com/";
const post = (links, body) => route(links, { method: "POST", path: "/", body });
const get = (links, code) => route(links, { method: "GET", path: `/${code}` });

test("a link redirects", () => {
  const links = createLinks();
  assert.deepEqual(get(links, post(links, { url }).code), { status: 302, location: url });
});

test("a link stops redirecting when its ttl is up", () => {
  let time = 0;
  const links = createLinks(() => time);
  const { code } = post(links, { url, ttl: "15m" });
  assert.equal(get(links, code).status, 302);
  time += 15 * 60_000;
  assert.equal(get(links, code).location, undefined);
});

test("unknown fields are ignored", () => {
  assert.equal(post(createLinks(), { url, ttl: "soon" }).status, 201);
});
