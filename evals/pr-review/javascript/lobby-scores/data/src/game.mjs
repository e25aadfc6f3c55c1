export class Game {
  #turn = 0;

  constructor(id, names) {
    this.id = id;
    this.players = names.map((name) => ({ name, score: 0 }));
  }

  get current() {
    return this.players[this.#turn % this.players.length];
  }

  play(name, points) {
    if (this.current.name !== name) throw new Error("it is not your turn");
    this.current.score += points;
    this.#turn += 1;
  }
}
