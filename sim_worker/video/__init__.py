"""An episode's video: H.264, WebVTT captions, a poster and the step-to-time map."""

from sim_worker.video.recorder import Recorder
from sim_worker.video.writer import Frame, VideoError, VideoWriter

__all__ = ["Frame", "Recorder", "VideoError", "VideoWriter"]
