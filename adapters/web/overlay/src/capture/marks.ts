import type { Box } from "./boxes";

type Mark = { number: number; box: Box };

/** Few pages use this colour, so a mark is not taken for a part of the page. The style sheet has it too. */
const COLOUR = "#e11d74";
const BADGE_RADIUS = 10;

export function toPNG(canvas: HTMLCanvasElement): Promise<Blob> {
  return new Promise((resolve, reject) =>
    canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("the picture could not be encoded")))),
  );
}

/** Returns a picture of a window that was windowWidth wide, with a numbered frame around each mark. */
export async function drawMarks(picture: Blob, windowWidth: number, marks: Mark[]): Promise<Blob> {
  const image = await createImageBitmap(picture);
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  const pen = canvas.getContext("2d")!;
  const scale = image.width / windowWidth;
  pen.drawImage(image, 0, 0);
  image.close();
  pen.scale(scale, scale);
  Object.assign(pen, {
    strokeStyle: COLOUR,
    lineWidth: 2,
    font: "bold 12px sans-serif",
    textAlign: "center",
    textBaseline: "middle",
  });
  for (const { number, box } of marks) {
    pen.strokeRect(box.x - 2, box.y - 2, box.width + 4, box.height + 4);
    const [x, y] = [box.x, box.y].map((edge) => Math.max(edge - BADGE_RADIUS / 2, BADGE_RADIUS));
    pen.fillStyle = COLOUR;
    pen.beginPath();
    pen.arc(x, y, BADGE_RADIUS, 0, 2 * Math.PI);
    pen.fill();
    pen.fillStyle = "#fff";
    pen.fillText(String(number), x, y + 1);
  }
  return toPNG(canvas);
}
