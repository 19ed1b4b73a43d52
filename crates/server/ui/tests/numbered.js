// Clips whose frames say which they are.

/** Each frame shows its number in ten bars, lowest bit first. */
export const numbered = (rate, frames, size = "320:180") =>
  `-f lavfi -i color=s=20x2:r=${rate},trim=end_frame=${frames},format=gray,` +
  `geq=lum='255*mod(floor(N/pow(2,floor(X/2))),2)',scale=${size}:flags=neighbor,setsar=1,format=yuv420p`;

/** Gives a page `numberOn`, which reads the number on a picture. */
export const readNumbers = (page) =>
  page.addInitScript(() => {
    window.numberOn = (picture) => {
      const canvas = new OffscreenCanvas(10, 1).getContext("2d");
      canvas.drawImage(picture, 0, 0, 10, 1);
      const { data } = canvas.getImageData(0, 0, 10, 1);
      return [...Array(10).keys()].reduce((sum, bit) => sum + (data[4 * bit] > 128) * 2 ** bit, 0);
    };
  });
