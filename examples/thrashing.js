// surmise explain examples/thrashing.js
//
// Each frame hangs a property on the prototype and takes it off again, which discards the code that calls its method.
// The engine waits twice as long each time before it compiles again, so `advance` ends up in the interpreter.
class Particle {
  constructor(speed) {
    this.position = 0;
    this.speed = speed;
  }
  step() {
    this.position = (this.position + this.speed) % 1000;
  }
}

function advance(particles) {
  for (let i = 0; i < particles.length; i++) particles[i].step();
}

function frame(particles, number) {
  Particle.prototype.currentFrame = number;
  for (let i = 0; i < 100; i++) advance(particles);
  delete Particle.prototype.currentFrame;
}

const particles = Array.from({ length: 100 }, (_, i) => new Particle(i));
for (let number = 0; number < 300; number++) frame(particles, number);
console.log(particles[7].position);
