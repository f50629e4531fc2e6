function* echo(x) { return yield x; }
async function waits(x) { return (await x) + 1; }
