import type { Notes } from "./notes.js";

interface Call {
  userId: string;
  noteId: number;
}

const NOT_FOUND = { status: 404 };

export function handlers(notes: Notes) {
  return {
    async show({ userId, noteId }: Call) {
      const note = await notes.find(noteId);
      if (note?.ownerId !== userId) return NOT_FOUND;
      return { status: 200, body: note };
    },

    async remove({ userId, noteId }: Call) {
      const note = await notes.find(noteId);
      if (note?.ownerId !== userId) return NOT_FOUND;
      await notes.remove(noteId);
      return { status: 204 };
    },
  };
}
