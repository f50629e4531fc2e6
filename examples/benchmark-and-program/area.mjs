export function totalArea(boxes) {
  let sum = 0;
  for (let i = 0; i < boxes.length; i++) sum += boxes[i].width * boxes[i].height;
  return sum;
}
