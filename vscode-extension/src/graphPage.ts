// Runs inside the graph's webview: zooms the picture and reports clicks on its nodes.
declare function acquireVsCodeApi(): { postMessage(testedLine: number): void };

const smallestReadableScale = 1.1;

function enliven(picture: SVGSVGElement, frame: HTMLElement): void {
  const editor = acquireVsCodeApi();
  const { width, height } = picture.viewBox.baseVal;
  let scale = 1;
  const zoomTo = (wanted: number): void => {
    const growth = Math.min(Math.max(wanted, 0.1), 5) / scale;
    const x = (frame.scrollLeft + frame.clientWidth / 2) * growth - frame.clientWidth / 2;
    const y = (frame.scrollTop + frame.clientHeight / 2) * growth - frame.clientHeight / 2;
    scale *= growth;
    picture.setAttribute("width", String(width * scale));
    picture.setAttribute("height", String(height * scale));
    frame.scrollTo(x, y);
  };
  const fitting = (): number =>
    0.97 * Math.min(frame.clientWidth / width, frame.clientHeight / height, 1.5);
  const links = [...picture.querySelectorAll<SVGAElement>("a")];
  const lineOf = (link: SVGAElement): string | undefined =>
    /^#line=(\d+)$/.exec(link.href.baseVal)?.[1];
  // The panel gets its size only after the page has loaded.
  new ResizeObserver(() => {
    zoomTo(Math.max(fitting(), smallestReadableScale));
    const suspect = links.find((link) => lineOf(link) === frame.dataset.line);
    suspect?.scrollIntoView({ block: "center", inline: "center" });
  }).observe(document.body);

  frame.addEventListener("mousemove", (event) => {
    if (event.buttons === 1) frame.scrollBy(-event.movementX, -event.movementY);
  });
  for (const button of document.querySelectorAll("button")) {
    const factor = Number(button.dataset.zoom);
    button.addEventListener("click", () => zoomTo(factor ? scale * factor : fitting()));
  }
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomTo(scale * (event.deltaY < 0 ? 1.1 : 0.9));
  });
  for (const link of links) {
    const line = lineOf(link);
    link.addEventListener("click", (event) => {
      event.preventDefault();
      event.stopPropagation();
      if (line) editor.postMessage(Number(line));
    });
  }
}

const picture = document.querySelector("svg");
if (picture?.parentElement) enliven(picture, picture.parentElement);
