// Sends dropped or chosen files. A folder, or many files, go as one tar archive, and so become one upload.

import { toast } from "./page.js";

const MANY = 20;
const BLOCK = 512;
const form = document.querySelector("form.drop");
const bytes = (text) => new TextEncoder().encode(text);
const padding = (size) => new Uint8Array((BLOCK - (size % BLOCK)) % BLOCK);
const isHidden = (path) => path.split("/").slice(1).some((part) => part.startsWith("."));

function header(kind, size) {
  const block = new Uint8Array(BLOCK);
  const fields = { 0: "file", 100: "0000644", 124: size.toString(8).padStart(11, "0"), 148: " ".repeat(8), 156: kind, 257: "ustar  " };
  for (const [at, text] of Object.entries(fields)) block.set(bytes(text), at);
  block.set(bytes(`${block.reduce((sum, byte) => sum + byte, 0).toString(8).padStart(6, "0")}\0`), 148);
  return block;
}

// The archive only refers to the files, so none is read into memory. An "L" entry holds the next entry's name.
function tar(name, entries) {
  const parts = entries.flatMap(({ path, file }) => {
    const title = bytes(`${path}\0`);
    return [header("L", title.length), title, padding(title.length), header("0", file.size), file, padding(file.size)];
  });
  return new File([...parts, new Uint8Array(2 * BLOCK)], name);
}

function folder(name, entries) {
  const kept = entries.filter(({ path }) => !isHidden(path)).sort((a, b) => (a.path < b.path ? -1 : 1));
  return tar(`${name} (folder)`, kept.map(({ path, file }) => ({ path: path.slice(name.length + 1), file })));
}

async function walk(entry) {
  const path = entry.fullPath.slice(1);
  if (isHidden(path)) return [];
  if (entry.isFile) return [{ path, file: await new Promise((resolve, reject) => entry.file(resolve, reject)) }];
  const reader = entry.createReader();
  const found = [];
  // Each call gives only some of the folder's entries.
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    found.push(...(await Promise.all(some.map(walk))));
  }
  return found.flat();
}

function send(files) {
  if (form.matches(".htmx-request")) return toast("The files before these are still being sent. Add these afterwards.");
  if (files.length > MANY) files = [tar(`${files.length} files`, files.map((file) => ({ path: file.name, file })))];
  const { limitBytes, overLimit } = form.dataset;
  const huge = files.find((file) => file.size > limitBytes);
  if (huge) return toast(`${huge.name} is ${overLimit}. Nothing was sent.`);
  const total = files.reduce((sum, file) => sum + file.size, 0);
  if (total > limitBytes) return toast(`Together, these files are ${overLimit}. Add fewer at a time.`);
  const chosen = new DataTransfer();
  for (const file of files) chosen.items.add(file);
  form.elements.file.files = chosen.files;
  if (files.length) form.dispatchEvent(new Event("chosen"));
}

form?.addEventListener("change", ({ target }) => {
  const files = [...target.files];
  if (!target.webkitdirectory || !files.length) return send(files);
  const entries = files.map((file) => ({ path: file.webkitRelativePath, file }));
  target.value = "";
  send([folder(entries[0].path.split("/")[0], entries)]);
});

form?.querySelector("button").addEventListener("click", () => form.querySelector("[webkitdirectory]").click());
form?.addEventListener("htmx:afterRequest", () => form.reset());

// The whole page takes a drop, since the browser would otherwise leave it to show the file.
for (const name of form ? ["dragover", "dragleave", "drop"] : []) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.toggle("drop-ready", name === "dragover");
    if (name === "drop") receive([...event.dataTransfer.items].filter((item) => item.kind === "file"));
  });
}

async function receive(items) {
  const dropped = items.map(async (item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? folder(entry.name, await walk(entry)) : item.getAsFile();
  });
  try {
    send(await Promise.all(dropped));
  } catch (error) {
    toast(`The browser could not read that folder: ${error.message}`);
  }
}
