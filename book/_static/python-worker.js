// Runs lecture_lib on Pyodide, and answers each game that the page sends with the library's report.

const FILES = 6; // the settings, the library, and Pyodide's list, runtime, standard library and NumPy
const download = self.fetch;
let arrived = 0;

// Pyodide waits for ever on some downloads that fail, so every download is watched here.
self.fetch = async (resource, options) => {
  try {
    const response = await download(resource, options);
    if (!response.ok) throw new Error(`${response.url} gave status ${response.status}`);
    await response.clone().arrayBuffer();
    self.postMessage({ progress: ++arrived / (FILES + 1) });
    return response;
  } catch (error) {
    self.postMessage({ failure: `${error}` });
    throw error;
  }
};

/** @returns {Promise<(query: string) => string>} */
async function start() {
  const [settings, library] = await Promise.all([
    fetch("python.json", { cache: "no-cache" }).then((response) => response.json()),
    fetch("library.zip", { cache: "no-cache" }).then((response) => response.arrayBuffer()),
  ]);
  const { loadPyodide } = await import(settings.pyodide);
  const pyodide = await loadPyodide({ packages: ["numpy"] });
  pyodide.unpackArchive(library, "zip");
  return pyodide.runPython(`
from lecture_lib.engine import progress
from lecture_lib.widgets.proof_editor.report import handle_query
progress.DELAY_SECONDS = float("inf")  # a bar would need tqdm
handle_query`);
}

const started = start();
self.addEventListener("message", async ({ data: { form, query } }) => {
  try {
    self.postMessage({ form, ...JSON.parse((await started)(query)) });
  } catch (error) {
    self.postMessage({ failure: `${error}` });
  }
});
