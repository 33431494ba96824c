// A job's series as lines. A point is [time, utilisation, memory], and either figure may be null.

import {h} from './dom.js';
import * as format from './format.js';
import {choose, state} from './state.js';

const UTIL = 1, MEMORY = 2;
const GAP_MIN_MS = 30 * 1000;

// The stretches in which the figure was seen without a break, as [x, y] from 0 to 100.
function stretches({points}, column, top) {
  const first = points[0][0], length = points.at(-1)[0] - first || 1;
  const steps = points.slice(1).map((point, i) => point[0] - points[i][0]).sort((a, b) => a - b);
  const gapMs = Math.max(4 * (steps[steps.length >> 1] ?? 0), GAP_MIN_MS);
  const all = [[]];

  points.forEach((point, i) => {
    if (point[column] == null || (i && point[0] - points[i - 1][0] > gapMs)) all.push([]);
    if (point[column] != null)
      all.at(-1).push([(point[0] - first) / length * 100, 100 - Math.min(point[column] / top, 1) * 100]);
  });
  return all.filter(stretch => stretch.length);
}

function plot(series, column, top) {
  const all = stretches(series, column, top);
  const through = stretch => `M${[stretch[0], ...stretch].map(xy => xy.map(v => v.toFixed(2))).join('L')}`;
  const closed = stretch => `${through(stretch)}V100H${stretch[0][0].toFixed(2)}Z`;

  return h('svg', {viewBox: '0 0 100 100', preserveAspectRatio: 'none', 'aria-hidden': true},
    h('path.area', {d: all.map(closed).join('')}), h('path.line', {d: all.map(through).join('')}));
}

export function sparkline(series) {
  return h('span.spark', null, series.points.length > 1 && plot(series, UTIL, 100));
}

function nearest(points, ms) {
  return points.reduce((best, point) => (Math.abs(point[0] - ms) < Math.abs(best[0] - ms) ? point : best));
}

// Points are not equally far apart, so each counts for the time until the next.
function meanOf(points, column) {
  let sum = 0, ms = 0;

  points.slice(0, -1).forEach((point, i) => {
    if (point[column] == null) return;
    sum += point[column] * (points[i + 1][0] - point[0]);
    ms += points[i + 1][0] - point[0];
  });
  return ms ? sum / ms : null;
}

export function chart(series) {
  const {points} = series, first = points[0][0], length = points.at(-1)[0] - first;
  const chosen = state.cursorMs == null ? null : nearest(points, state.cursorMs);
  const shown = chosen ?? points.at(-1), at = points.indexOf(shown);
  const peakMib = Math.max(...points.map(point => point[MEMORY]));
  const topMib = Math.max(series.memMib, peakMib, 1);
  const time = ms => format.moment(ms, length < 3600 * 1000);

  const onpointermove = event => {
    const box = event.currentTarget.querySelector('svg').getBoundingClientRect();
    choose({cursorMs: first + (event.clientX - box.left) / box.width * length});
  };
  const onkeydown = event => {
    const point = points[{ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: points.length - 1}[event.key]];

    if (!point) return;
    event.preventDefault();
    choose({cursorMs: point[0]});
  };
  const panel = (kind, column, top, title, text, aside) => h('figure', {class: kind},
    h('figcaption', null, h('span', null, title, ' ', h('b', null, text(shown[column]))), h('small', null, aside)),
    h('div.scale', null, [top, top / 2, 0].map(figure => h('span', null, text(figure)))),
    h('div.plot', null, plot(series, column, top), chosen?.[column] != null && h('i.cursor', {
      style: `--x: ${(chosen[0] - first) / length}; --y: ${Math.min(chosen[column] / top, 1)}`,
    })));
  const size = mib => (mib == null ? '–' : `${format.gib(mib)} GiB`);

  return h('div.chart', {
    tabindex: 0, role: 'slider', 'aria-label': 'GPU use over time', 'aria-valuemin': 0,
    'aria-valuemax': points.length - 1, 'aria-valuenow': at,
    'aria-valuetext': `${time(shown[0])}: ${format.percent(shown[UTIL])}, ${size(shown[MEMORY])}`,
    onpointermove, onkeydown, onpointerleave: () => choose({cursorMs: null}),
  },
  panel('util', UTIL, 100, 'Utilisation', format.percent,
    chosen ? `at ${time(chosen[0])}` : `mean ${format.percent(meanOf(points, UTIL))}`),
  panel('memory', MEMORY, topMib, 'GPU memory', size, chosen ? `at ${time(chosen[0])}` : `peak ${size(peakMib)}`),
  h('div.times', null, [0, 0.5, 1].map(part => h('span', null, time(first + part * length)))));
}
