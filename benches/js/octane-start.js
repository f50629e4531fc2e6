// Prints "Name: score". A failed check becomes an uncaught error, so that the process fails.
BenchmarkSuite.RunSuites({
  NotifyResult(name, score) {
    if (!name.endsWith("Latency")) console.log(`${name}: ${score}`);
  },
  NotifyError(name, error) {
    throw error;
  },
});
