"""Reading a label back with Tesseract, from the frame as a model is sent it."""

import io
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageOps

from egoworld.printing.layout import lay_out
from egoworld.sight import mark_corners

needs_ocr = pytest.mark.skipif(not shutil.which("tesseract"), reason="tesseract is not installed")


def words(text):
    return re.findall(r"\w+(?:[.:]\d+)?", text.lower())


def find_label(arrangement, label):
    """The thing that bears a label, and its mark."""
    return next(
        (entity.key, mark)
        for entity in arrangement.scene.entities.values()
        for mark in (*entity.marks, *(tag.mark for tag in entity.tags))
        if mark.content.key == label
    )


def unread(clip, index, label, quality=80, frame=None):
    """The words of a label that OCR misses in a frame, once that has been through JPEG.

    Tesseract cannot find print in a scene, so it is given the label's part of the frame, squared up
    and enlarged, at up to three sizes. That adds nothing that the frame lacks.
    """
    now, file = clip.arrangement(index), io.BytesIO()
    frame = clip.frame(index) if frame is None else frame
    Image.fromarray(frame).save(file, "JPEG", quality=quality)
    owner, mark = find_label(now, label)
    corners, page = mark_corners(now, owner, mark), lay_out(mark.content, mark.aspect)
    if page.figure:
        _, top, _, bottom = page.written
        corners[:2] += (corners[[3, 2]] - corners[:2]) * (bottom - page.figure[1]) / (bottom - top)
    x, y, z = now.camera.inverse().apply(corners[[3, 0, 1, 2]]).T
    focal = frame.shape[0] / 2 / np.tan(now.pose.fov / 2)
    quad = np.column_stack([x, -z]) / y[:, None] * focal + np.divide(frame.shape[1::-1], 2)
    quad += np.array([(-4, -1), (-4, 1), (4, 1), (4, -1)])
    missing = words(" ".join(text.text for text in page.texts))
    for scale in (2.2, 3.0, 1.6):
        size = tuple(round(scale * np.hypot(*(quad[corner] - quad[0]))) for corner in (3, 1))
        page = Image.open(file).convert("L")
        page = page.transform(size, Image.Transform.QUAD, quad.ravel(), Image.Resampling.BICUBIC)
        read = _tesseract(ImageOps.expand(page, 20, int(np.percentile(page, 70))))
        if not (missing := [word for word in missing if word not in read]):
            break
    return missing


def _tesseract(page):
    page.save(file := io.BytesIO(), "PNG")
    done = subprocess.run(
        ["tesseract", "stdin", "stdout", "--psm", "6"],
        input=file.getvalue(),
        capture_output=True,
        check=True,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
    )
    # Where a space falls is Tesseract's guess.
    return "".join(words(done.stdout.decode()))


def readings(clip):
    """Each label that a clip's key frames make legible, with the last frame that does."""
    return {label: index for index in clip.key_frames for label in clip.legible_labels([index])}
