// A game without its renderer: animate a scene graph, and cast rays into it.
import { Box3, BoxGeometry, Group, Mesh, Quaternion, Raycaster, SphereGeometry, TorusKnotGeometry, Vector3 } from "three";
import { createChecksum, createRandom } from "../libraries/support.js";

const MESHES = 300, FRAMES = 300;
const { next, pick, list } = createRandom(209);
const checksum = createChecksum();

const vector = (size) => new Vector3(next() - 0.5, next() - 0.5, next() - 0.5).multiplyScalar(size);
const geometries = [new BoxGeometry(1, 2, 1, 3, 3, 3), new SphereGeometry(1, 16, 12), new TorusKnotGeometry(0.8, 0.2, 40, 6)];
const scene = new Group(), parents = [scene];
const bodies = list(MESHES, () => {
  const mesh = new Mesh(pick(geometries));
  mesh.position.copy(vector(12));
  pick(parents).add(mesh);
  parents.push(mesh);
  return { mesh, spin: new Quaternion().setFromAxisAngle(vector(1).normalize(), next() / 20) };
});

// Results are rounded, since the last digit of a sine differs between engines.
const raycaster = new Raycaster();
for (let frame = 0; frame < FRAMES; frame++) {
  for (const { mesh, spin } of bodies) mesh.quaternion.multiply(spin).normalize();
  scene.updateMatrixWorld();
  for (let ray = 0; ray < 6; ray++) {
    raycaster.set(vector(10), vector(1).normalize());
    checksum.add(raycaster.intersectObject(scene).map((hit) => [hit.faceIndex, hit.distance.toFixed(3)]));
  }
  checksum.add(new Box3().setFromObject(scene).max.toArray().map((side) => side.toFixed(3)));
}
checksum.print();
