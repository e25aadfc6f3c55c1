export function rename(user, displayName) {
  const name = displayName.trim();
  if (name.length < 1 || name.length > 80) throw new RangeError("a name has 1 to 80 characters");
  return { ...user, displayName: name };
}

export function avatarFile(user) {
  return `public/avatars/${user.id}.png`;
}
