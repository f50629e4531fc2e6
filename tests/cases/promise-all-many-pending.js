const resolvers = [];
const pending = Array.from({ length: 20000 }, () => new Promise(resolve => resolvers.push(resolve)));
Promise.all(pending).then(values => console.log(`${values.length} ${values[0]} ${values[19999]}`));
resolvers.forEach((resolve, index) => resolve(index));
