// Draws the timeline and the matrix of a report. Times are nanoseconds from the timeline's start. A lane is a thread.
// Text from the trace reaches the page only through textContent and fillText.
"use strict";

/**
 * @typedef {[number, number]} Place Of an array's bytes, and their count.
 * @typedef {{rows: number, columns: number, cells: Place}} Scale Two bytes a cell: two shades, and their fifteenths.
 * @typedef {{names: [string, number][], stretches: Place, firstStretches: Place}} Exact A stretch is its start, its end
 *     and its name, which has a text and a shade.
 * @typedef {{length: number, offset: number, lanes: number, labelStep: number, labels: string[], lastRank: number,
 *     path: Place, shades: {meaning: string, colour: number[]}[], scales: Scale[], exact?: Exact}} TimelineData A part
 *     of the path is its start, its end and its lane.
 * @typedef {{labels: string[], bytes: Place, messages: Place}} MatrixData
 * @typedef {{timeline: TimelineData, matrix?: MatrixData, extract: string}} Data
 */

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {number} value @param {number} low @param {number} high */
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
/** @param {number} least */
const powerOfTwo = (least) => 2 ** Math.max(Math.ceil(Math.log2(least)), 0);
/** @param {number[]} colour */
const css = (colour) => `rgb(${colour.join(",")})`;

/** @returns {Promise<[Data, Uint8Array]>} The JSON, and the bytes that its places count in. */
async function unpack() {
    const text = atob(element("data").textContent || "");
    const packed = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    const gunzip = new (/** @type {any} */ (window).DecompressionStream)("gzip");
    const stream = /** @type {any} */ (new Blob([packed]).stream()).pipeThrough(gunzip);
    const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
    const end = bytes.indexOf(0);
    return [JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))), bytes.subarray(end + 1)];
}

/** @param {Uint8Array} arrays @param {Place} place */
const doublesAt = (arrays, [start, size]) => new Float64Array(arrays.slice(start, start + size).buffer);

/**
 * With the digits that tell apart times which differ by `step`.
 * @param {number} time @param {number} step
 */
function timeText(time, step) {
    const power = clamp(Math.floor(Math.log10(Math.max(time, step)) / 3), 0, 3);
    const digits = clamp(3 * power - Math.floor(Math.log10(step)), 0, 3 * power);
    return `${(time / 1000 ** power).toFixed(digits)} ${["ns", "µs", "ms", "s"][power]}`;
}

/** @param {MouseEvent} event @param {string} text Empty to hide it. */
function showTip(event, text) {
    const tip = element("tip");
    tip.hidden = !text;
    tip.textContent = text;
    tip.style.left = `${clamp(event.clientX + 14, 0, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${clamp(event.clientY + 14, 0, innerHeight - tip.offsetHeight)}px`;
}

/**
 * Sharp on any screen, and drawn on in CSS pixels.
 * @param {HTMLCanvasElement} canvas @param {number[]} size
 */
function penFor(canvas, [width, height]) {
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    canvas.style.height = `${height}px`;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    return Object.assign(pen, {font: "12px sans-serif", textBaseline: "middle", imageSmoothingEnabled: false});
}

/** The part of an axis that is in view. */
class Span {
    /** @param {number} whole @param {number} least */
    constructor(whole, least) {
        this.whole = whole;
        this.least = Math.min(least, whole);
        this.from = 0;
        this.size = whole;
    }

    /** @param {number} share */
    at(share) {
        return this.from + share * this.size;
    }

    /** @param {number} share */
    pan(share) {
        this.from = clamp(this.at(share), 0, this.whole - this.size);
    }

    /**
     * Keeps what lies at `share` in its place.
     * @param {number} factor @param {number} share
     */
    zoom(factor, share) {
        const fixed = this.at(share);
        this.size = clamp(this.size * factor, this.least, this.whole);
        this.from = fixed;
        this.pan(-share);
    }
}

class Timeline {
    /** @param {Data} data @param {Uint8Array} arrays */
    constructor({timeline, extract}, arrays) {
        this.data = timeline;
        this.extract = extract;
        this.arrays = arrays;
        this.path = doublesAt(arrays, timeline.path);
        this.stretches = doublesAt(arrays, timeline.exact ? timeline.exact.stretches : [0, 0]);
        this.firstStretches = doublesAt(arrays, timeline.exact ? timeline.exact.firstStretches : [0, 0]);
        const finest = Math.max(...timeline.scales.map((scale) => scale.columns));
        this.time = new Span(timeline.length, timeline.exact ? 10 : Math.max(8 * timeline.length / finest, 10));
        this.lanes = new Span(timeline.lanes, 4);
        this.canvas = /** @type {HTMLCanvasElement} */ (element("timeline"));
        this.left = 16 + 7 * timeline.labels.reduce((most, label) => Math.max(most, label.length), 2);
        this.width = 1;
        this.height = clamp(28 * timeline.lanes, 60, 512);
        /** @type {Scale | null} Null for the stretches themselves. */
        this.scale = null;
    }

    /** @param {number} time */
    x(time) {
        return clamp((time - this.time.from) / this.time.size, -1, 2) * this.width;
    }

    /** @param {number} lane */
    y(lane) {
        return (lane - this.lanes.from) / this.lanes.size * this.height;
    }

    /**
     * The lane's first stretch that ends after this time.
     * @param {number} lane @param {number} time
     */
    stretchAt(lane, time) {
        let [low, high] = [this.firstStretches[lane], this.firstStretches[lane + 1]];
        while (low < high) {
            const middle = (low + high) >> 1;
            [low, high] = this.stretches[3 * middle + 1] > time ? [low, middle] : [middle + 1, high];
        }
        return low;
    }

    /** The first and the last that are in view. */
    lanesInView() {
        return [Math.floor(this.lanes.from), Math.min(Math.ceil(this.lanes.at(1)), this.data.lanes) - 1];
    }

    /** The coarsest that shows about as much as the screen can. Stretches show more, unless they share pixels. */
    chooseScale() {
        const [first, last] = this.lanesInView();
        let count = 0;
        for (let lane = first; this.data.exact && lane <= last; ++lane) {
            count += this.stretchAt(lane, this.time.at(1)) - this.stretchAt(lane, this.time.from);
        }
        const inView = (/** @type {Scale} */ scale) => scale.columns * this.time.size / this.time.whole;
        const detail = (/** @type {Scale} */ scale) => Math.min(inView(scale), this.width / 2) *
            Math.min(scale.rows * this.lanes.size / this.lanes.whole, this.height / 4);
        const best = this.data.scales.reduce((chosen, next) => detail(next) > detail(chosen) ? next : chosen);
        const areFew = count < this.width / 4 * Math.min(last - first + 1, 32);
        return this.data.exact && (areFew || inView(best) < this.width / 4) ? null : best;
    }

    /**
     * Where a cell's bytes are.
     * @param {Scale} scale @param {number} lane @param {number} time
     */
    cellAt(scale, lane, time) {
        const column = Math.min(Math.floor(time / this.time.whole * scale.columns), scale.columns - 1);
        const row = Math.floor(Math.floor(lane) * scale.rows / this.data.lanes);
        return scale.cells[0] + 2 * (row * scale.columns + column);
    }

    /**
     * A row stacks a cell's two shades by their shares.
     * @param {CanvasRenderingContext2D} pen @param {Scale} scale
     */
    paintCells(pen, scale) {
        const image = new ImageData(this.width, this.height);
        const pixels = new Uint32Array(image.data.buffer);
        const channels = this.data.shades.flatMap(({colour}) => [...colour, 255]);
        const colours = new Uint32Array(new Uint8Array(channels).buffer);
        const rowHeight = this.y(this.lanes.from + this.data.lanes / scale.rows);
        for (let y = 0; y < this.height; ++y) {
            const lane = this.lanes.at((y + 0.5) / this.height);
            const depth = lane * scale.rows / this.data.lanes % 1;
            const level = rowHeight < 4 ? 0 : rowHeight < 8 ? 1 - depth : 1 - depth / (1 - 1 / Math.min(rowHeight, 10));
            for (let x = 0; level >= 0 && x < this.width; ++x) {
                const cell = this.cellAt(scale, lane, this.time.at((x + 0.5) / this.width));
                const [shades, shares] = [this.arrays[cell], this.arrays[cell + 1]];
                // What is blank lies on top.
                const height = shades >> 4 === 0 && rowHeight >= 4 ? 1 - level : level;
                // The names that a cell has no room for go to the one that it has, and never to the blank.
                const rest = Math.max(15 - (shares >> 4) - (shares & 15), 0);
                const first = (shares >> 4) + ((shades & 15) === 0 ? rest : 0);
                const second = (shares & 15) + (shades >> 4 === 0 ? rest : 0);
                const isSecond = height * (first + second) > first;
                pixels[y * this.width + x] = colours[isSecond ? shades & 15 : shades >> 4];
            }
        }
        const sheet = Object.assign(document.createElement("canvas"), {width: this.width, height: this.height});
        /** @type {CanvasRenderingContext2D} */ (sheet.getContext("2d")).putImageData(image, 0, 0);
        pen.drawImage(sheet, 0, 0);
    }

    /** @param {CanvasRenderingContext2D} pen @param {Exact} exact */
    paintStretches(pen, exact) {
        const [first, last] = this.lanesInView();
        const rowHeight = this.y(first + 1) - this.y(first);
        const height = rowHeight < 8 ? rowHeight : rowHeight * (1 - 1 / Math.min(rowHeight, 10));
        for (let lane = first; lane <= last; ++lane) {
            const end = Math.min(this.stretchAt(lane, this.time.at(1)) + 1, this.firstStretches[lane + 1]);
            for (let at = this.stretchAt(lane, this.time.from); at < end; ++at) {
                const [name, shade] = exact.names[this.stretches[3 * at + 2]];
                const left = Math.max(this.x(this.stretches[3 * at]), 0);
                const width = Math.min(this.x(this.stretches[3 * at + 1]), this.width) - left;
                const colour = this.data.shades[shade].colour;
                pen.fillStyle = css(colour);
                pen.fillRect(left, this.y(lane), Math.max(width - (width > 6 ? 0.5 : 0), 0.5), height);
                if (height > 13 && width > 40) {
                    pen.fillStyle = colour[1] > 130 ? "#000" : "#fff";
                    pen.fillText(name.slice(0, width / 7.5), left + 3, this.y(lane) + height / 2, width - 6);
                }
            }
        }
    }

    /**
     * Its jumps from lane to lane are drawn while they are few.
     * @param {CanvasRenderingContext2D} pen
     */
    paintPath(pen) {
        const [line, jumps] = [new Path2D(), new Path2D()];
        let count = 0;
        for (let at = 0; at < this.path.length; at += 3) {
            const [from, to, lane] = this.path.subarray(at, at + 3);
            if (to >= this.time.from && from <= this.time.at(1)) {
                const y = this.y(lane + 0.5);
                line.moveTo(this.x(from), y);
                line.lineTo(Math.max(this.x(to), this.x(from) + 1), y);
                jumps.moveTo(this.x(to), y);
                jumps.lineTo(this.x(to), this.path[at + 3] === to ? this.y(this.path[at + 5] + 0.5) : y);
                ++count;
            }
        }
        if (count < this.width / 6) {
            Object.assign(pen, {strokeStyle: "#000", lineWidth: 1}).stroke(jumps);
        }
        Object.assign(pen, {strokeStyle: "#fff", lineWidth: 4}).stroke(line);
        Object.assign(pen, {strokeStyle: "#000", lineWidth: 2}).stroke(line);
    }

    /** @param {CanvasRenderingContext2D} pen */
    paintAxes(pen) {
        const {labels, labelStep, offset} = this.data;
        Object.assign(pen, {fillStyle: "#202020", strokeStyle: "#202020", lineWidth: 1, textAlign: "right"});
        pen.strokeRect(-0.5, -0.5, this.width + 1, this.height + 1);
        const every = labelStep * powerOfTwo(15 * this.lanes.size / labelStep / this.height);
        const firstLabelled = Math.ceil((this.lanes.from - 0.5) / every) * every;
        for (let lane = firstLabelled; lane + 0.5 < this.lanes.at(1); lane += every) {
            pen.fillText(labels[Math.abs(lane) / labelStep], -6, this.y(lane + 0.5), this.left - 8);
        }
        const rough = Math.max(this.time.size * 120 / this.width, 1);
        const decade = 10 ** Math.floor(Math.log10(rough));
        const step = decade * ([1, 2, 5].find((factor) => factor * decade >= rough) || 10);
        pen.textAlign = "center";
        for (let tick = 0, first = Math.ceil((offset + this.time.from) / step); tick * step <= this.time.size; ++tick) {
            const x = this.x((first + tick) * step - offset);
            if (x <= this.width) {
                pen.fillRect(x, this.height, 1, 5);
                pen.fillText(timeText((first + tick) * step, step), x, this.height + 15);
            }
        }
    }

    describeView() {
        const {labels, labelStep, lanes, offset, scales} = this.data;
        const rankOf = (/** @type {number} */ place) =>
            place < labels.length ? parseInt(labels[place]) : this.data.lastRank;
        const [first, last] = this.lanesInView();
        const ranks = `${rankOf(Math.floor(first / labelStep))}-${rankOf(Math.ceil(last / labelStep))}`;
        element("command").textContent = this.extract +
            ` --since start+${BigInt(Math.floor(offset + this.time.from))}ns ` +
            `--until start+${BigInt(Math.ceil(offset + this.time.at(1)) + 1)}ns` +
            `${last - first + 1 < lanes ? ` --rank ${ranks}` : ""} -o part.pftrace`;
        const cell = this.scale ? this.time.whole / this.scale.columns : 0;
        const isFinest = !this.data.exact && scales.every(({columns}) => this.time.whole / columns >= cell);
        element("scale").textContent =
            `${this.scale ? `A cell sums up ${timeText(cell, cell / 10)}.` : "Every state is drawn."}` +
            `${isFinest ? " The page has no finer scale." : ""} This command cuts out what is in view, for Perfetto:`;
    }

    draw() {
        this.width = Math.max(this.canvas.clientWidth - this.left - 40, 100);
        const pen = penFor(this.canvas, [this.canvas.clientWidth, this.height + 34]);
        pen.translate(this.left, 8);
        pen.save();
        pen.rect(0, 0, this.width, this.height);
        pen.clip();
        this.scale = this.chooseScale();
        if (this.scale) {
            this.paintCells(pen, this.scale);
        } else if (this.data.exact) {
            this.paintStretches(pen, this.data.exact);
        }
        if (/** @type {HTMLInputElement} */ (element("show-path")).checked) {
            this.paintPath(pen);
        }
        pen.restore();
        this.paintAxes(pen);
        this.describeView();
    }

    /**
     * What a lane does at a time.
     * @param {number} lane @param {number} time
     */
    stateAt(lane, time) {
        if (this.data.exact) {
            const at = this.stretchAt(lane, time);
            const [from, to, name] = this.stretches.subarray(3 * at, 3 * at + 3);
            if (at === this.firstStretches[lane + 1] || from > time) {
                return "in no state";
            }
            return `${this.data.exact.names[name][0]}\nfor ${timeText(to - from, Math.max((to - from) / 100, 1))}`;
        }
        const scale = /** @type {Scale} */ (this.scale);
        const cell = this.cellAt(scale, lane, time);
        const parts = [4, 0].map((shift) => [this.arrays[cell] >> shift & 15, this.arrays[cell + 1] >> shift & 15]);
        const nameOf = (/** @type {number} */ shade) =>
            this.data.shades[shade].meaning.replace(/^\S+ /, "") || "in no state";
        const lines = parts.filter(([, share]) => share > 0).map(([shade, share]) =>
            `about ${Math.max(Math.round(share / 1.5), 1)}0% ${nameOf(shade)}`);
        return (lines.join("\n") || "in no state") + (scale.rows < this.data.lanes ? "\nwith the ranks beside it" : "");
    }

    /**
     * Across and down the frame, from 0 to 1.
     * @param {MouseEvent} event
     */
    sharesAt(event) {
        const box = this.canvas.getBoundingClientRect();
        return [(event.clientX - box.left - this.left) / this.width, (event.clientY - box.top - 8) / this.height];
    }

    /** @param {MouseEvent} event */
    hover(event) {
        const [across, down] = this.sharesAt(event);
        if (across < 0 || across >= 1 || down < 0 || down >= 1) {
            return showTip(event, "");
        }
        const [time, lane] = [this.time.at(across), Math.floor(this.lanes.at(down))];
        const when = timeText(this.data.offset + time, Math.max(this.time.size / this.width, 1));
        const label = this.data.labels[Math.floor(lane / this.data.labelStep)];
        showTip(event, `rank ${label}, ${when}\n${this.stateAt(lane, time)}`);
    }

    listen() {
        /** @type {<E>(change: (event: E) => void) => (event: E) => void} */
        const redrawing = (change) => (event) => {
            change(event);
            this.draw();
        };
        const reset = redrawing(() => [this.time, this.lanes].forEach((span) => span.zoom(Infinity, 0)));
        this.canvas.addEventListener("wheel", redrawing((event) => {
            event.preventDefault();
            const [across, down] = this.sharesAt(event).map((share) => clamp(share, 0, 1));
            const factor = 2 ** clamp((event.deltaY || event.deltaX) * (event.deltaMode ? 30 : 1) / 200, -1, 1);
            event.shiftKey ? this.lanes.zoom(factor, down) : this.time.zoom(factor, across);
        }), {passive: false});
        let grip = [0, 0];
        this.canvas.addEventListener("pointerdown", (event) => grip = this.sharesAt(event));
        this.canvas.addEventListener("pointermove", (event) => {
            const shares = this.sharesAt(event);
            if (event.buttons === 1) {
                [this.time, this.lanes].forEach((span, axis) => span.pan(grip[axis] - shares[axis]));
                this.draw();
            }
            grip = shares;
            this.hover(event);
        });
        this.canvas.addEventListener("pointerleave", (event) => showTip(event, ""));
        this.canvas.addEventListener("dblclick", reset);
        this.canvas.addEventListener("keydown", redrawing((event) => {
            this.time.pan({ArrowLeft: -0.2, ArrowRight: 0.2}[event.key] || 0);
            this.time.zoom({"+": 0.5, "=": 0.5, "-": 2}[event.key] || 1, 0.5);
        }));
        element("zoom-in").addEventListener("click", redrawing(() => this.time.zoom(0.5, 0.5)));
        element("zoom-out").addEventListener("click", redrawing(() => this.time.zoom(2, 0.5)));
        element("reset").addEventListener("click", reset);
        element("show-path").addEventListener("change", () => this.draw());
        addEventListener("resize", () => this.draw());
    }

    show() {
        for (const {meaning, colour} of this.data.shades.filter((shade) => shade.meaning)) {
            const item = element("legend").appendChild(document.createElement("li"));
            item.appendChild(document.createElement("span")).style.background = css(colour);
            item.append(meaning);
        }
        element("path-choice").hidden = this.path.length === 0;
        this.listen();
        this.draw();
    }
}

/** @param {MatrixData} matrix @param {Uint8Array} arrays */
function showMatrix({labels, ...places}, arrays) {
    const [bytes, messages] = [doublesAt(arrays, places.bytes), doublesAt(arrays, places.messages)];
    const hasBytes = bytes.some((count) => count > 0);
    const amounts = hasBytes ? bytes : messages;
    const most = amounts.reduce((a, b) => Math.max(a, b));
    const side = clamp(Math.floor(512 / labels.length), 4, 40);
    const [left, top, size] = [16 + 7 * labels[labels.length - 1].length, 22, side * labels.length];
    const canvas = /** @type {HTMLCanvasElement} */ (element("matrix"));
    const pen = penFor(canvas, [left + size + 40, top + size + 8]);
    canvas.hidden = false;
    canvas.style.width = `${left + size + 40}px`;
    element("matrix-text").textContent = "A row is a sender, and a column a receiver. " +
        `The darkest cell has ${most.toLocaleString("en")} ${hasBytes ? "bytes" : "messages"}.`;
    pen.translate(left, top);
    pen.strokeRect(-0.5, -0.5, size + 1, size + 1);
    labels.forEach((label, at) => {
        if (at % powerOfTwo(15 / side) === 0) {
            Object.assign(pen, {textAlign: "right"}).fillText(label, -6, (at + 0.5) * side);
        }
        if (at % powerOfTwo(left / side) === 0) {
            Object.assign(pen, {textAlign: "center"}).fillText(label, (at + 0.5) * side, -10);
        }
    });
    messages.forEach((count, cell) => {
        pen.fillStyle = `hsl(212, 65%, ${count > 0 ? 88 - 66 * Math.sqrt(amounts[cell] / most) : 100}%)`;
        pen.fillRect(cell % labels.length * side, Math.floor(cell / labels.length) * side, side, side);
    });
    canvas.addEventListener("pointermove", (event) => {
        const box = canvas.getBoundingClientRect();
        const [column, row] = [event.clientX - box.left - left, event.clientY - box.top - top]
            .map((at) => Math.floor(at / side));
        const cell = row * labels.length + column;
        showTip(event, labels[row] && labels[column] ? `from ${labels[row]} to ${labels[column]}\n` +
            `${messages[cell].toLocaleString("en")} messages, ${bytes[cell].toLocaleString("en")} bytes` : "");
    });
    canvas.addEventListener("pointerleave", (event) => showTip(event, ""));
}

unpack().then(([data, arrays]) => {
    new Timeline(data, arrays).show();
    if (data.matrix) {
        showMatrix(data.matrix, arrays);
    }
    document.dispatchEvent(new Event("drawn"));
}).catch((error) => element("scale").textContent = `This browser cannot draw the timeline: ${error}`);
