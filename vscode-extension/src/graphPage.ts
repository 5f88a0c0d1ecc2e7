// Runs inside the graph's webview: zooms the picture and reports clicks on its nodes.
declare function acquireVsCodeApi(): { postMessage(testedLine: number): void };

function enliven(picture: SVGSVGElement, frame: HTMLElement): void {
  const editor = acquireVsCodeApi();
  const { width, height } = picture.viewBox.baseVal;
  let scale = 1;
  const zoomTo = (wanted: number): void => {
    scale = Math.min(Math.max(wanted, 0.1), 5);
    picture.setAttribute("width", String(width * scale));
    picture.setAttribute("height", String(height * scale));
  };
  const fitting = (): number =>
    0.97 * Math.min(frame.clientWidth / width, frame.clientHeight / height, 1.5);
  // Smaller than this, the text could not be read.
  zoomTo(Math.max(fitting(), 0.75));

  for (const button of document.querySelectorAll("button")) {
    const factor = Number(button.dataset.zoom);
    button.addEventListener("click", () => zoomTo(factor ? scale * factor : fitting()));
  }
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomTo(scale * (event.deltaY < 0 ? 1.1 : 0.9));
  });
  for (const link of picture.querySelectorAll<SVGAElement>("a")) {
    const line = /^#line=(\d+)$/.exec(link.href.baseVal)?.[1];
    link.addEventListener("click", (event) => {
      event.preventDefault();
      event.stopPropagation();
      if (line) editor.postMessage(Number(line));
    });
  }
}

const picture = document.querySelector("svg");
if (picture?.parentElement) enliven(picture, picture.parentElement);
