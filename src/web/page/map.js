// The map of nodes and GPUs. The more there are, the smaller each is drawn.

import {h} from './dom.js';
import * as format from './format.js';
import {heading, jobLink, meter, note, shorten} from './parts.js';
import {choose, matches, state} from './state.js';

const CARDS_MAX = 12; // GPUs or nodes, whichever are more
const TILES_MAX = 160;
const NODES_AT_FIRST = 600;
const SERVICES = {drained: 'drained', down: 'down', silent: 'not responding'};

const lookOf = gpu => (gpu.idle && gpu.status !== 'withdrawn' ? 'idle' : gpu.status);
const usersOf = gpu => [...new Set(gpu.jobs.map(job => job.user ?? 'private'))];
const typesOf = node => [...new Set(node.gpus.map(gpu => gpu.type).filter(Boolean))].join(', ');
const fillOf = gpu => `--fill: ${gpu.jobs.length ? (gpu.util ?? 100) / 100 : 0}`;

function isWanted(node, gpu) {
  return (!state.only || (state.only === 'idle' ? gpu.idle : gpu.status === state.only))
    && matches(node.name, gpu.type, ...gpu.jobs.flatMap(job => [job.label, job.name, job.user]));
}

function hasWanted(node) {
  return node.gpus.length ? node.gpus.some(gpu => isWanted(node, gpu)) : !state.only && matches(node.name);
}

function describe(gpu, index) {
  const jobs = gpu.jobs.map(job => (job.id ? `${job.label} ${job.name} (${job.user})` : 'a private job'));

  return [`GPU ${index}: ${lookOf(gpu)}${gpu.util == null ? '' : `, ${gpu.util}%`}`, ...jobs, gpu.problem]
    .filter(Boolean).join('\n');
}

function holder(job) {
  return h('li', null, job.id ? jobLink(job) : h('span.job', null, 'a private job'),
    h('span.who', null, job.user, job.part < 1
      && `${job.user ? ' · ' : ''}${job.shareMib ? `${format.gib(job.shareMib)} GiB` : format.percent(job.part * 100)}`));
}

const gauge = (name, text, fraction) =>
  h('div.gauge', null, h('span', null, name), h('b', null, text), meter(fraction));

// A problem that is only its node's has been told above.
function card(node, gpu, index, isDim) {
  const isMeasured = 'util' in gpu;

  return h('article.card', {class: `${lookOf(gpu)}${isDim ? ' dim' : ''}`},
    h('header', null, h('h4', null, `GPU ${index}`), h('span.badge', null, lookOf(gpu))),
    h('p.model', null, h('bdi', {title: gpu.type}, gpu.type),
      h('span', null, isMeasured
        ? [gpu.celsius != null && format.celsius(gpu.celsius),
          gpu.milliwatts != null && format.power(gpu.milliwatts)].filter(Boolean).join(' · ')
        : gpu.memMib > 0 && format.memory(null, gpu.memMib))),
    isMeasured && gauge('Utilisation', format.percent(gpu.util), gpu.util / 100),
    isMeasured && gauge('Memory', format.memory(gpu.usedMib, gpu.memMib), gpu.usedMib / gpu.memMib),
    gpu.problem && !(node.reason && gpu.problem.endsWith(node.reason)) && h('p.problem', null, gpu.problem),
    gpu.jobs.length > 0 && h('ul', null, gpu.jobs.map(holder)));
}

export const serviceBadge = node =>
  node.service !== 'up' && h('span.badge.withdrawn', null, SERVICES[node.service]);

export const loadOf = node => `${node.usedCpus} of ${format.count(node.cpus, 'CPU')} and `
  + `${format.gib(node.usedMemMib)} of ${format.gib(node.memMib)} GiB are allocated`;

export const cards = (node, isDim = () => false) => [
  node.reason && h('p.problem', null, `It takes no jobs: ${node.reason}`),
  node.gpus.length
    ? h('div.gpus', null, node.gpus.map((gpu, index) => card(node, gpu, index, isDim(gpu))))
    : note('It has no GPUs.'),
];

function asCards(node) {
  return h('section', {'data-key': node.name, style: `--cards: ${node.gpus.length || 1}`},
    h('header', null, h('h3', null, node.name), serviceBadge(node), h('small', null, loadOf(node))),
    cards(node, gpu => !isWanted(node, gpu)));
}

function tileText(gpu) {
  const users = usersOf(gpu);

  if (!users.length) return h('small', null, gpu.status === 'free' ? 'free' : 'out');
  return [h('b', null, gpu.util == null ? 'used' : format.percent(gpu.util)),
    h('small', null, gpu.jobs.length > 1 ? `${gpu.jobs.length} jobs` : users[0])];
}

// All nodes together are one stop for the Tab key, and the arrow keys move among them.
function asLink(node, withText, isTabStop) {
  const free = node.gpus.filter(gpu => gpu.status === 'free').length;
  const cell = (gpu, index) => h('span.cell', {
    class: `${lookOf(gpu)}${isWanted(node, gpu) ? '' : ' dim'}`, style: fillOf(gpu), title: describe(gpu, index),
  }, withText && tileText(gpu));

  return h('a.node', {
    'data-key': node.name, href: `#node/${encodeURIComponent(node.name)}`, tabindex: isTabStop ? 0 : -1,
    class: node.service !== 'up' && 'out',
    'aria-label': `${node.name}, ${SERVICES[node.service] ?? 'up'}, ${free} of ${node.gpus.length} GPUs free`,
  },
  h('span.name', null, h('b', null, h('bdi', {dir: 'ltr'}, node.name)), withText && (serviceBadge(node) || h('small', null, typesOf(node)))),
  node.gpus.length ? h('span.cells', null, node.gpus.map(cell))
    : h('span.cpus', null, h('small', null, `${node.usedCpus}/${node.cpus} CPUs`), meter(node.usedCpus / node.cpus)));
}

function moveFocus(event) {
  const links = [...event.currentTarget.children], here = links.indexOf(event.target);
  const columns = links.filter(link => link.offsetTop === links[0].offsetTop).length;
  const there = links[{
    ArrowLeft: here - 1, ArrowRight: here + 1, ArrowUp: here - columns, ArrowDown: here + columns,
    Home: 0, End: links.length - 1,
  }[event.key]];

  if (!there || event.altKey) return;
  event.preventDefault();
  event.target.tabIndex = -1;
  there.tabIndex = 0;
  there.focus();
  state.focusedNode = there.dataset.key;
}

function legend(sums) {
  return h('div.legend', {role: 'group', 'aria-label': 'Show only'},
    ['free', 'whole', 'shared', 'idle', 'withdrawn'].map(look => h('button', {
      type: 'button', 'aria-pressed': String(state.only === look),
      onclick: () => choose({only: state.only === look ? null : look}),
    }, h('span.cell', {class: look}), look, ' ', h('b', null, format.number(sums[look])))));
}

function draw(nodes) {
  const size = nodes.reduce((sum, node) => sum + (node.gpus.length || 1), 0);
  const tabStop = nodes.find(node => node.name === state.focusedNode) ?? nodes[0];
  const withText = size <= TILES_MAX;
  const widest = Math.min(Math.max(...nodes.map(node => node.gpus.length), 4), 8);

  if (size <= CARDS_MAX) return h('div.cards', null, nodes.map(asCards));
  return h(withText ? 'div.tiles' : 'div.dots', {style: `--across: ${widest}`, onkeydown: moveFocus},
    nodes.map(node => asLink(node, withText, node === tabStop)));
}

export function map(board) {
  const [nodes, more] = shorten('nodes', board.nodes.filter(hasWanted), NODES_AT_FIRST);

  return [
    heading('GPUs', null, legend(board.sums)),
    nodes.length ? draw(nodes) : note(board.nodes.length ? 'No node matches.' : 'No node has joined yet.'),
    more,
  ];
}
