"""What viewers make of a file: for each time, each variable's points and values, as arrays in the variable's shape.

As a program, it pickles what one of VTK's readers gives. That keeps VTK's libraries out of the tests' process, and
lets ParaView's Python run it."""

import importlib
import os
import pickle
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np

NUMBER_TYPES = {"Float": "f", "Int": "i", "UInt": "u", "Short": "i", "UShort": "u", "Char": "i", "UChar": "u"}


def points_of(*axes):
    """Slowest axis first in, and x, y and z out."""
    planes = list(np.meshgrid(*axes, indexing="ij"))[::-1]
    return np.stack(planes + [np.zeros_like(planes[0])] * (3 - len(axes)), -1).astype("f8")


def by_xml_and_h5py(path):
    import h5py

    def shape_of(element):
        return tuple(map(int, element.get("Dimensions").split()))

    def values_of(item):
        if item.get("Format") == "XML":
            return np.array(item.text.split(), "f8")
        name, dataset = item.text.split(":")
        with h5py.File(path.parent / name) as file:
            assert file[dataset].shape == shape_of(item)
            return file[dataset][...].astype(NUMBER_TYPES[item.get("NumberType")] + item.get("Precision"))

    def fields_of(frame):
        fields = {}
        for grid in filter(lambda one: one.get("GridType") == "Uniform", frame.iter("Grid")):
            shape, form = shape_of(grid.find("Topology")), grid.find("Geometry").get("GeometryType")
            items = [values_of(item) for item in grid.find("Geometry")]
            if form == "ORIGIN_DXDYDZ":
                items = [first + step * np.arange(length) for first, step, length in zip(*items, shape)][::-1]
            points = items[0] if form == "XYZ" else points_of(*items[::-1])
            assert points.shape == shape + (3,)
            fields |= {one.get("Name"): (points, values_of(one[0])) for one in grid.findall("Attribute")}
        return fields

    top, = ElementTree.parse(path).find("Domain")
    if top.get("CollectionType") != "Temporal":
        return {None: fields_of(top)}
    return {float(frame.find("Time").get("Value")): fields_of(frame) for frame in top}


def by_vtk(path, reader, dimensions="", python=sys.executable):
    result = subprocess.run([python, __file__, path, reader, dimensions], capture_output=True, timeout=120)
    assert result.returncode == 0 and b"ERR" not in result.stderr, result.stderr.decode()
    return pickle.loads(result.stdout)


def read_xdmf(path):
    """MUSTER_PARAVIEW may name ParaView's Python, whose two readers must then agree. Debian's VTK has neither."""
    frames = by_xml_and_h5py(path)
    for reader in ("Xdmf2.vtkXdmfReader", "Xdmf3.vtkXdmf3Reader") if "MUSTER_PARAVIEW" in os.environ else ():
        assert_frames(by_vtk(path, reader, python=os.environ["MUSTER_PARAVIEW"]), frames)
    return frames


def assert_frames(found, expected):
    assert {time: set(fields) for time, fields in found.items()} == {
        time: set(fields) for time, fields in expected.items()}
    for time, fields in expected.items():
        for name, (points, values) in fields.items():
            assert np.squeeze(found[time][name][1]).shape == np.squeeze(values).shape
            np.testing.assert_allclose(np.ravel(found[time][name][0]), np.ravel(points), rtol=1e-7, err_msg=name)
            np.testing.assert_array_equal(np.ravel(found[time][name][1]), np.ravel(values), name)


def vtk_fields(data):
    if data.IsA("vtkMultiBlockDataSet"):
        blocks = map(data.GetBlock, range(data.GetNumberOfBlocks()))
        return {name: field for block in blocks for name, field in vtk_fields(block).items()}
    extent = data.GetExtent()
    shape = [extent[i + 1] - extent[i] + 1 for i in (4, 2, 0)]
    points = [data.GetPoint(i) for i in range(data.GetNumberOfPoints())]
    arrays = map(data.GetPointData().GetArray, range(data.GetPointData().GetNumberOfArrays()))
    views = {one.GetName(): memoryview(one) for one in arrays}
    return {name: (points, np.frombuffer(view, view.format.replace("c", "b")).reshape(shape).tolist())
            for name, view in views.items()}


def main(path, name, dimensions):
    from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
    module, kind = name.split(".")
    reader = getattr(importlib.import_module(f"vtkmodules.vtkIO{module}"), kind)()
    reader.SetFileName(path)
    if dimensions:
        reader.UpdateMetaData()
        reader.SetDimensions(dimensions)
    reader.UpdateInformation()
    frames = {}
    for time in reader.GetOutputInformation(0).Get(Pipeline.TIME_STEPS()) or [None]:
        reader.Update() if time is None else reader.UpdateTimeStep(time)
        frames[time] = vtk_fields(reader.GetOutputDataObject(0))
    pickle.dump(frames, sys.stdout.buffer)


if __name__ == "__main__":
    main(*sys.argv[1:])
