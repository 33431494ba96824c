// Small pieces that several panels have.

import {h} from './dom.js';
import {number} from './format.js';
import {choose, state} from './state.js';

export const heading = (title, tally, ...controls) =>
  h('header', null, h('h2', null, title, tally != null && h('span.tally', null, tally)), controls);

export const note = (...text) => h('p.note', null, text);

export const meter = fraction =>
  h('span.meter', {style: `--fill: ${Math.min(fraction || 0, 1)}`, 'aria-hidden': true});

export const jobLink = job =>
  h('a.job', {href: `#job/${job.id}`, title: `${job.label} ${job.name}`},
    h('span.id', null, job.label), ' ', h('bdi', null, job.name));

export const facts = pairs =>
  h('dl.facts', null, pairs.filter(([, value]) => value)
    .map(([name, value]) => h('div', null, h('dt', null, name), h('dd', null, value))));

// The first of a list, and a button for more if there are.
export function shorten(name, items, first) {
  const shown = items.slice(0, state.rows[name] ?? first);
  const more = () => choose({rows: {...state.rows, [name]: shown.length * 4}});

  return [shown, shown.length < items.length && h('button.more', {type: 'button', onclick: more},
    `Show more (${number(items.length - shown.length)} left)`)];
}
