export interface Note {
  id: number;
  ownerId: string;
  title: string;
  text: string;
}

export interface Notes {
  find(id: number): Promise<Note | undefined>;
  create(fields: Omit<Note, "id">): Promise<Note>;
  remove(id: number): Promise<void>;
}
