// The dialog for one job or node. The address's fragment says which, so that it can be linked to.

import {chart} from './chart.js';
import {h} from './dom.js';
import * as format from './format.js';
import {forecast, gpusOf} from './jobs.js';
import {cards, loadOf, serviceBadge} from './map.js';
import {facts, note} from './parts.js';
import {state} from './state.js';

const LOOKS = {PENDING: 'idle', RUNNING: 'whole', SUSPENDED: 'idle', COMPLETING: 'whole', COMPLETED: 'free'};

// {job: id}, {node: name} or null.
export function subject() {
  const [, job, node] = location.hash.match(/^#(?:job\/([1-9]\d{0,14})|node\/([\w.-]+))$/) ?? [];

  return job ? {job: Number(job)} : node ? {node} : null;
}

export function dismiss() {
  history.replaceState(null, '', location.pathname);
  document.getElementById('details').close();
}

const sheet = (title, badge, ...body) => h('div', null,
  h('header', null, h('h2', {id: 'details-title'}, title), badge,
    h('button.close', {type: 'button', 'aria-label': 'Close', onclick: dismiss}, '×')),
  state.failure && h('p.problem', null, `${state.failure.title}.`),
  body);

function reasons(job) {
  const why = state.whys.get(job.id);
  const lines = [forecast(why), ...why?.causes ?? [], ...why?.advice ?? []].filter(Boolean);

  return [h('h3', null, 'Why it waits ', h('span.badge', null, job.reason)),
    h('ul.reasons', null, lines.map(line => h('li', null, line)))];
}

function use(job) {
  if (job.series.points.length > 1) return chart(job.series);
  if (!job.gpus) return null;
  return note(job.state === 'RUNNING'
    ? 'There is no chart yet. It takes a few seconds, and GPUs that tell how busy they are.'
    : `There is no chart, since this page did not see the job run. seff ${job.id} has its means.`);
}

function ofJob(id) {
  const job = state.job?.id === id ? state.job : {failure: 'Asking…'};

  if (job.failure) return sheet(`Job ${id}`, null, note(job.failure));
  return sheet([h('span.id', null, job.label), ' ', h('bdi', null, job.name)],
    h('span.badge', {class: LOOKS[job.state] ?? 'withdrawn'}, job.state.toLowerCase().replaceAll('_', ' ')),
    facts([
      ['User', job.user], ['Partition', job.partition], ['GPUs', gpusOf(job)], ['Nodes', job.nodes],
      ['Submitted', format.moment(job.submitMs)], ['Waited', format.span(job.waitMs)],
      ['Run time', job.nodes && format.span(job.runMs)],
      ['Time limit', job.limitMin ? format.span(job.limitMin * 60000) : 'none'],
    ]),
    job.state === 'PENDING' ? reasons(job) : use(job));
}

function ofNode(name) {
  const node = state.board?.nodes.find(each => each.name === name);

  if (!node) return sheet(name, null, note(state.board ? 'There is no such node.' : 'Asking…'));
  return sheet(name, serviceBadge(node), note(`${loadOf(node)}.`), cards(node));
}

export const details = ({job, node}) => (job ? ofJob(job) : ofNode(node));
