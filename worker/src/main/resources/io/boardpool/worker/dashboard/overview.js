// The list of all boards, in the worker's order: the troubled ones first.

/** With any other trouble, the board is still served and polled. */
const OUTAGES = ['refused', 'redis_away', 'never_ran', 'no_worker', 'no_leader', 'failing'];

let listed = [];

function boardRow(board) {
  const tone = !board.troubles.length ? 'good' : OUTAGES.includes(board.troubles[0]) ? 'bad' : 'warn';
  const figures = [
    board.leader && `led by ${board.leader}`,
    board.items > 0 && `${board.items} ${board.items === 1 ? 'item' : 'items'}`,
    board.posts_waiting > 0 && `${board.posts_waiting} waiting`,
    board.last_read && 'read ',
  ];
  return box('li', '',
      box('p', 'meta',
          box('span', `dot ${tone}`),
          link('', `?${new URLSearchParams({board: board.name})}`, text('span', '', board.name)),
          text('span', `tag ${tone}`, board.state),
          text('span', 'url', board.board),
          box('span', 'aside',
              text('span', '', figures.filter(Boolean).join(' · ')),
              board.last_read && timer('ago', board.last_read))),
      board.detail && text('p', 'words reason', board.detail));
}

function showBoards(boards = listed) {
  listed = boards;
  const words = byId('filter').value.toLowerCase().split(/\s+/);
  const matching = boards.filter(({name, board, state, leader}) =>
      words.every(word => [name, board, state, leader].join(' ').toLowerCase().includes(word)));
  const troubled = boards.filter(board => board.troubles.length).length;
  const some = matching.length < boards.length ? `${matching.length} of ` : '';
  setText(byId('count'), `${some}${boards.length} boards · ${troubled || 'none'} in trouble`);

  // A row that changes or moves would take the keyboard's place in the list with it.
  const focused = document.activeElement?.closest('#boards a');
  fill(byId('boards'), matching.length ? matching.map(({as_of, ...board}) => board) : [null],
      board => (board ? boardRow(board) : text('li', 'empty', 'No board matches.')));
  if (focused && focused !== document.activeElement) {
    [...byId('boards').querySelectorAll('a')].find(each => each.href === focused.href)?.focus({preventScroll: true});
  }
  tick();
}

byId('filter').addEventListener('input', () => showBoards());
byId('filter').addEventListener('keydown', event => event.key === 'Enter' && byId('boards').querySelector('a')?.click());
