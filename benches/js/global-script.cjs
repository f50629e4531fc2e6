// Node and Bun run a file as a module. This runs the file named by its argument as a global script.
const filename = process.argv[2];
require("node:vm").runInThisContext(require("node:fs").readFileSync(filename, "utf8"), { filename });
