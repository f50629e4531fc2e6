// A server's work: parse, validate and execute queries against a schema.
import { buildSchema, graphqlSync, parse, print } from "graphql";
import { createChecksum, createRandom } from "../libraries/support.js";

const QUERIES = 1200;
const { int, chance, pick, list, word, words } = createRandom(301);
const checksum = createChecksum();
const schema = buildSchema(`
  type Author { id: ID!, name: String!, karma: Int, posts(first: Int = 3): [Post!]! }
  type Post { id: ID!, title: String!, score: Float, tags: [String!]!, author: Author! }
  type Query { author(id: Int!): Author, posts(first: Int = 5): [Post!]! }`);
const firstPosts = (from) => ({ first }) => posts.slice(from, from + first);
const authors = list(40, (id) => ({ id, name: words(2), karma: int(0, 999), posts: firstPosts(id * 4) }));
const posts = list(200, (id) => ({ id, title: words(5), score: int(0, 500) / 8, tags: list(3, word), author: pick(authors) }));
const rootValue = { author: ({ id }) => authors[id], posts: firstPosts(0) };

const some = (fields) => ["id", ...fields.filter(() => chance(0.7))].join(" ");
const author = (depth) => `{ ${some(["name", "karma"])} ${depth ? `posts(first: ${int(1, 4)}) ${post(depth - 1)}` : ""} }`;
const post = (depth) => `{ ${some(["title", "score", "tags"])} ${depth ? `author ${author(depth - 1)}` : ""} }`;
for (let i = 0; i < QUERIES; i++) {
  const source = `query Page($id: Int!) { author(id: $id) ${author(3)} latest: posts ${post(2)} }`;
  checksum.add(graphqlSync({ schema, source, rootValue, variableValues: { id: int(0, 39) } }));
  checksum.add(print(parse(source)));
}
checksum.print();
