// templat._core. Its types are in apps/python/templat/_core.pyi, and _simulation.py makes the public class of it.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "process.hpp"
#include "session.hpp"
#include "templat/core/errors.hpp"

namespace {

namespace py = pybind11;
using namespace templat::app;

/// While it lives, this thread has the library, and other threads have Python.
struct InLibrary {
  InLibrary() : lock(library_mutex()) {}

  py::gil_scoped_release released;
  std::lock_guard<std::recursive_mutex> lock;
};

struct DeleteSession {
  void operator()(Session* session) const {
    const InLibrary in_library;
    delete session;
  }
};

using SessionHolder = std::unique_ptr<Session, DeleteSession>;

/// Messages may hold paths, which need not be UTF-8.
py::str as_text(const std::string& bytes) {
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "surrogateescape"));
}

void raise_own(const char* kind, const std::string& message) {
  PyErr_SetObject(py::module_::import("templat._errors").attr(kind).ptr(), as_text(message).ptr());
}

void translate_errors(std::exception_ptr error) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (error) std::rethrow_exception(error);
  } catch (const templat::InputError& caught) {
    raise_own("InputError", caught.what());
  } catch (const templat::RunError& caught) {
    raise_own("RunError", caught.what());
  } catch (const FailureElsewhere& caught) {
    if (is_interrupt(caught.what())) return PyErr_SetNone(PyExc_KeyboardInterrupt);
    raise_own("RunError", templat::detail::concat("rank ", caught.rank, " has raised ", caught.what()));
  }
}

bool advance(Session& session, std::optional<std::int64_t> steps, std::optional<double> t, const py::function& look,
             const py::function& observe) {
  const AdvanceHooks hooks{.look =
                               [&](const std::string& progress) {
                                 const py::gil_scoped_acquire in_python;
                                 if (PyErr_CheckSignals() != 0) throw py::error_already_set();
                                 look(progress);
                               },
                           .observe =
                               [&](int position) {
                                 const py::gil_scoped_acquire in_python;
                                 observe(position);
                               }};
  const InLibrary in_library;
  return session.advance(steps, t, hooks);
}

py::list take_warnings(Session& session) {
  std::vector<std::string> lines;
  {
    const InLibrary in_library;
    lines = session.take_warnings();
  }
  py::list texts;
  for (const std::string& line : lines) texts.append(as_text(line));
  return texts;
}

py::bytes store_model(Session& session, const std::string& text, const std::string& ending) {
  std::string path;
  {
    const InLibrary in_library;
    path = session.store_model(text, ending);
  }
  return path;
}

py::dict parameters_of(const RunFacts& facts) {
  py::dict parameters;
  for (const auto& [key, value] : facts.parameters) parameters[as_text(key)] = as_text(value);
  return parameters;
}

}  // namespace

PYBIND11_MODULE(_core, core) {
  py::register_local_exception_translator(translate_errors);
  Py_AtExit(stop_runtime);
  core.attr("on_gpu") = fields_are_on_device();

  py::class_<Sites>(core, "Sites")
      .def_readonly("address", &Sites::address)
      .def_readonly("element_bytes", &Sites::element_bytes)
      .def_readonly("is_on_device", &Sites::is_on_device)
      .def_readonly("shape", &Sites::shape)
      .def_readonly("strides", &Sites::strides);

  py::class_<RunFacts>(core, "RunFacts")
      .def_readonly("model", &RunFacts::model)
      .def_property_readonly("parameters", parameters_of)
      .def_readonly("units", &RunFacts::units)
      .def_readonly("fields", &RunFacts::fields)
      .def_readonly("dt", &RunFacts::dt)
      .def_readonly("t_max", &RunFacts::t_max)
      .def_readonly("rank", &RunFacts::rank)
      .def_readonly("shape", &RunFacts::shape)
      .def_readonly("own_origin", &RunFacts::own_origin)
      .def_readonly("own_shape", &RunFacts::own_shape);

  const py::call_guard<InLibrary> in_library;
  py::class_<Session, SessionHolder>(core, "Session")
      .def(py::init([](std::optional<int> communicator) {
        const InLibrary starting;
        return SessionHolder(new Session(communicator));
      }))
      .def_property_readonly("t", &Session::t)
      .def_property_readonly("a", &Session::a)
      .def("store_model", store_model)
      .def("start", &Session::start, in_library)
      .def("resume", &Session::resume, in_library)
      .def("linear", &Session::linear, in_library)
      .def("close", &Session::close, in_library)
      .def("facts", &Session::facts, in_library)
      .def("take_warnings", take_warnings)
      .def("advance", advance)
      .def("observe", &Session::observe, in_library)
      .def("forget_observers", &Session::forget_observers, in_library)
      .def("set", &Session::set, in_library)
      .def("save", &Session::save, in_library)
      .def("measure", &Session::measure, in_library)
      .def("spectra", &Session::spectra, in_library)
      .def("field", &Session::field, in_library)
      .def("host_copy", &Session::host_copy, in_library)
      .def("gather", &Session::gather, in_library)
      .def("begin_edit", &Session::begin_edit, in_library)
      .def("end_edit", &Session::end_edit, in_library);
}
