export interface Redis {
  sendCommand(args: string[]): Promise<string | null>;
}

export class Store {
  constructor(private readonly redis: Redis) {}

  async put(key: string, value: string, ttlSeconds: number): Promise<void> {
    await this.redis.sendCommand(["SET", key, value, "EX", String(ttlSeconds)]);
  }

  async take(key: string): Promise<string | undefined> {
    return (await this.redis.sendCommand(["GETDEL", key])) ?? undefined;
  }
}
