// Follows one episode. After a dropped connection it resumes from the last event that it saw.

const UNSETTLED = ["waiting", "queued", "running"];
const SHUT_OUT = 4403;

export function followEpisode(episodeId, canvas, handlers) {
  let attempt = 0;
  let after = -1;
  let failures = 0;
  let stopped = false;
  let socket;

  function connect() {
    if (stopped) return;
    const url = new URL(`/ws/episodes/${episodeId}/`, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    url.search = new URLSearchParams({ attempt, after });
    socket = new WebSocket(url);
    socket.onopen = () => (failures = 0);
    socket.onmessage = ({ data }) => (data instanceof Blob ? draw(data) : read(JSON.parse(data)));
    socket.onclose = ({ code }) => {
      if (stopped) return;
      if (code === SHUT_OUT) return handlers.onShutOut?.();
      handlers.onDrop?.();
      setTimeout(connect, Math.min(10_000, 500 * 2 ** failures++) * (0.5 + Math.random()));
    };
  }

  function read(message) {
    if (message.attempt !== attempt) {
      attempt = message.attempt;
      after = -1;
      handlers.onAttempt?.(attempt);
    }
    if (message.type === "event") {
      after = message.number;
      handlers.onEvent?.(message);
    } else {
      stopped = !UNSETTLED.includes(message.state);
      handlers.onState?.(message.paused ? "paused" : message.state, stopped);
    }
  }

  let drawing = Promise.resolve();
  function draw(jpeg) {
    // Decoding is asynchronous, so frames queue to stay in order.
    drawing = drawing.then(async () => {
      const frame = await createImageBitmap(jpeg).catch(() => null);
      if (!frame) return;
      Object.assign(canvas, { width: frame.width, height: frame.height });
      canvas.getContext("2d").drawImage(frame, 0, 0);
      canvas.dataset.frames = Number(canvas.dataset.frames ?? 0) + 1;
      frame.close();
    });
  }

  connect();
  return () => {
    stopped = true;
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  };
}
