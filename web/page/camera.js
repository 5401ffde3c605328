// The camera, as a video element that plays.

// A larger frame takes longer to read, and places the landmarks of a near object no better.
const WANTED = { width: { ideal: 640 }, height: { ideal: 480 }, facingMode: "user" };

const CAUSES = {
  NotAllowedError: "This page may not use the camera. Allow it in the browser's address bar.",
  NotFoundError: "No camera was found.",
  NotReadableError: "The camera cannot be opened. Another program may be using it.",
};

/** Throws an error whose message is fit to show. `onEnded` is called if the camera goes away. */
export async function openCamera(onEnded) {
  if (!isSecureContext) throw new Error("The camera needs a page from https:// or localhost.");
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  try {
    video.srcObject = await navigator.mediaDevices.getUserMedia({ video: WANTED });
    video.srcObject.getVideoTracks()[0].addEventListener("ended", onEnded);
    await video.play();
  } catch (error) {
    closeCamera(video);
    throw new Error(CAUSES[error.name] ?? `The camera failed: ${error.message}`);
  }
  return video;
}

export function closeCamera(video) {
  for (const track of video.srcObject?.getTracks() ?? []) track.stop();
}

export function nextFrame(video) {
  return new Promise((resolve) => video.requestVideoFrameCallback(resolve));
}
