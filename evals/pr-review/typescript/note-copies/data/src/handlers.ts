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

    async duplicate({ userId, noteId }: Call) {
      const note = await notes.find(noteId);
      if (!note) return NOT_FOUND;
      const copy = await notes.create({ ownerId: userId, title: `Copy of ${note.title}`, text: note.text });
      return { status: 201, body: copy };
    },
  };
}
