export function describeGame(game) {
  return {
    id: game.id,
    playerCount: game.players.length,
  };
}
