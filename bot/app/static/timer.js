// A worker that answers after so many milliseconds. A browser slows a covered page's own timers to one a second.

onmessage = ({ data }) => setTimeout(() => postMessage(null), data);
