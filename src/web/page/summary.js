// The figures at the top.

import {h} from './dom.js';
import * as format from './format.js';
import {meter} from './parts.js';

const tile = (name, figure, unit, below, mood) =>
  h('div.stat', {class: mood}, h('h2', null, name),
    h('p', null, h('strong', null, figure), unit && h('span', null, ` ${unit}`)), below);

const remark = text => h('small', null, text);

function stack(sums) {
  return h('span.stack', {'aria-hidden': true}, ['whole', 'shared', 'withdrawn', 'free']
    .filter(status => sums[status])
    .map(status => h('i', {class: status, style: `flex-grow: ${sums[status]}`})));
}

export function summary({sums, nodes}, queue) {
  const up = nodes.filter(node => node.service === 'up').length;

  return [
    tile('GPUs in use', format.number(sums.whole + sums.shared), `of ${format.number(sums.gpus)}`,
      sums.gpus ? stack(sums) : remark('berth gpus says why')),
    tile('Utilisation', format.percent(sums.util), sums.util != null && 'of those',
      sums.util == null ? remark(sums.whole + sums.shared ? 'not measured' : 'no GPU is in use') : meter(sums.util / 100)),
    tile('Jobs', format.number(queue.runningCount), 'running',
      remark(`${format.number(queue.waitingCount)} waiting`)),
    tile('Nodes up', format.number(up), `of ${format.number(nodes.length)}`,
      remark(up < nodes.length ? `${format.number(nodes.length - up)} out of service` : 'all in service'),
      up < nodes.length && 'bad'),
    tile('GPU power', format.power(sums.milliwatts), null,
      remark(sums.milliwatts == null ? 'not measured' : 'drawn now')),
  ];
}
