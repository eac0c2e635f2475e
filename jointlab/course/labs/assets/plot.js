// A small SVG plot. Its colours are CSS classes, so it follows the page's theme.

const MARGIN = { left: 46, right: 12, top: 6, bottom: 36 };

/** Round values that lie on an axis. */
function ticks({ min, max, log }, wanted) {
  if (log) return [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100].filter((tick) => min <= tick && tick <= max);
  const rough = (max - min) / wanted;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const gap = decade * [1, 2, 5, 10].find((factor) => factor * decade >= 0.8 * rough);
  const first = Math.ceil(min / gap);
  const count = Math.floor(max / gap + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, index) => +((first + index) * gap).toPrecision(6));
}

/** An axis that holds all these values, with a little room. */
function fitted(label, values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const room = 0.08 * (high - low || 1);
  return { label, min: low - room, max: high + room };
}

function scale({ min, max, log }, from, to) {
  const warp = log ? (value) => Math.log(Math.max(value, min / 10)) : (value) => value;
  const pixel = (value) => from + ((to - from) * (warp(value) - warp(min))) / (warp(max) - warp(min));
  return (value) => +pixel(value).toFixed(1);
}

class Plot {
  constructor(panel) {
    this.svg = panel.querySelector("svg");
    this.legend = panel.querySelector(".lab-legend");
    new ResizeObserver(() => this.picture && this.draw(this.picture)).observe(this.svg);
  }

  /** Each of `series` is {label, look, x, y}; a look with "band" shades from y[0] to y[1]. */
  draw(picture) {
    this.picture = picture;
    const { width, height } = this.svg.getBoundingClientRect();
    if (!width) return;
    const [left, right] = [MARGIN.left, width - MARGIN.right];
    const [top, bottom] = [MARGIN.top, height - MARGIN.bottom];
    const x = (this.x = scale(picture.x, left, right));
    const y = (this.y = scale(picture.y, bottom, top));
    const numeral = (tick) => String(tick).replace("-", "−");
    const across = ticks(picture.x, width / 70).map(
      (tick) => `<path class="grid" d="M${x(tick)} ${top}V${bottom}"/>
        <text x="${x(tick)}" y="${bottom + 15}">${numeral(tick)}</text>`,
    );
    const up = ticks(picture.y, 4).map(
      (tick) => `<path class="grid" d="M${left} ${y(tick)}H${right}"/>
        <text class="end" x="${left - 5}" y="${y(tick) + 4}">${numeral(tick)}</text>`,
    );
    const path = ({ look, x: xs, y: ys }) => {
      if (look.includes("band")) return `M${left} ${y(ys[0])}H${right}V${y(ys[1])}H${left}Z`;
      const points = xs.map((value, index) => `${x(value)} ${y(ys[index])}`);
      if (look.includes("dots")) return points.map((point) => `M${point}h0`).join("");
      return points.length ? `M${points.join("L")}` : "";
    };
    const box = [left, top, right - left, bottom - top];
    this.svg.innerHTML = `${across.join("")}${up.join("")}
      <path class="axis" d="M${left} ${top}V${bottom}H${right}"/>
      <text x="${(left + right) / 2}" y="${height - 4}">${picture.x.label}</text>
      <text transform="translate(11 ${(top + bottom) / 2}) rotate(-90)">${picture.y.label}</text>
      <svg x="${left}" y="${top}" width="${box[2]}" height="${box[3]}" viewBox="${box.join(" ")}">
        ${picture.series.map((one) => `<path class="${one.look}" d="${path(one)}"/>`).join("")}
      </svg><circle class="marker" r="5" visibility="hidden"/>`;
    this.legend.innerHTML = picture.series
      .filter(({ label }) => label)
      .map(({ label, look }) => `<span><i class="key ${look}"></i>${label}</span>`)
      .join("");
    if (this.marked) this.mark(...this.marked);
  }

  /** Ring the point that the animation has reached; with no point, or off the axes, ring none. */
  mark(x, y) {
    this.marked = [x, y];
    const marker = this.svg.querySelector(".marker");
    if (!marker) return;
    const within = (value, { min, max }) => min <= value && value <= max;
    const visible = within(x, this.picture.x) && within(y, this.picture.y);
    marker.setAttribute("visibility", visible ? "visible" : "hidden");
    if (visible) marker.setAttribute("transform", `translate(${this.x(x)} ${this.y(y)})`);
  }
}
