const SHOWN = 3;

function leaders(players) {
  return players
    .sort((a, b) => b.score - a.score)
    .slice(0, SHOWN)
    .map(({ name, score }) => ({ name, score }));
}

export function describeGame(game) {
  return {
    id: game.id,
    playerCount: game.players.length,
    leaders: leaders(game.players),
  };
}
