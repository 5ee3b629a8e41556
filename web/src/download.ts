export function save(name: string, content: Blob | string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content]));
  link.download = name;
  link.click();
  // Some browsers read the address only after the user has picked a folder.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
