#include "templat/io/hdf5.hpp"

#include <hdf5.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "templat/core/errors.hpp"
#include "templat/io/files.hpp"

namespace templat::detail {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>, "templat needs HDF5 1.10.2 or later");

// HDF5's own clean-up crashes on a file that it failed to close. If started after MPI, it would run that in
// MPI_Finalize.
[[maybe_unused]] const bool library_started = [] {
  // A lock held by someone reading the results would otherwise end the run. The variable outranks any property.
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
  H5dont_atexit();
  return H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr) >= 0;
}();

/// The innermost cause of the last error, in the system's words where HDF5 quotes them.
std::string last_error() {
  std::string cause;
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* target) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(target) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  const std::string marker = "error message = '";
  if (const std::size_t found = cause.find(marker); found != std::string::npos) {
    cause.erase(0, found + marker.size());
    return cause.substr(0, cause.find('\''));
  }
  return cause.empty() ? "it has an unexpected form" : cause;
}

std::vector<hsize_t> sizes(const Shape& shape) { return {shape.begin(), shape.end()}; }
hid_t real_type(int bytes) { return bytes == sizeof(float) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE; }

}  // namespace

class Hdf5File::Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

std::int64_t Hdf5File::check(std::int64_t status, const std::string& subject) const {
  if (status >= 0) return status;
  const std::string cause = last_error();
  const std::string what = concat(subject, subject.empty() ? "" : " in ", path_, ": ", cause);
  if (mode_ == Mode::read && cause.find("checksum") != std::string::npos)
    throw InputError(path_, " is damaged: ", cause, ". Use another copy.");
  if (mode_ == Mode::read) throw InputError("cannot read ", what, ". Check that it is the right file, and whole.");
  throw RunError("cannot write ", what, ". ", cure_for(cause));
}

Hdf5File::Handle Hdf5File::own(std::int64_t id, const std::string& subject) const { return Handle(check(id, subject)); }

Hdf5File::Hdf5File(const std::string& path, Mode mode) : path_(path), mode_(mode) {
  const Handle access = own(H5Pcreate(H5P_FILE_ACCESS), "");
  // Without the sieve buffer, a failed write is reported by the call that made it.
  H5Pset_sieve_buf_size(access, 0);
  if (mode == Mode::read || mode == Mode::update) {
    file_ = check(H5Fopen(path.c_str(), mode == Mode::read ? H5F_ACC_RDONLY : H5F_ACC_RDWR, access), "");
    return;
  }
  const Handle options = own(H5Pcreate(H5P_FILE_CREATE), "");
  if (mode == Mode::create_checked) {
    constexpr unsigned most_in_header = 65535;
    check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18), "");
    check(H5Pset_attr_phase_change(options, most_in_header, 0), "");
    check(H5Pset_obj_track_times(options, false), "");
  }
  file_ = check(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, options, access), "");
}

Hdf5File::~Hdf5File() {
  if (file_ >= 0) H5Fclose(file_);
}

void Hdf5File::close() { check(H5Fclose(std::exchange(file_, -1)), ""); }

bool Hdf5File::is_parallel() {
#ifdef H5_HAVE_PARALLEL
  return true;
#else
  return false;
#endif
}

std::string Hdf5File::library_version() { return concat(H5_VERS_MAJOR, ".", H5_VERS_MINOR, ".", H5_VERS_RELEASE); }

Hdf5File::Handle Hdf5File::open(const std::string& name) const {
  return own(H5Oopen(file_, name.c_str(), H5P_DEFAULT), name);
}

Hdf5File::Handle Hdf5File::space(const Shape& extents, const Shape& most) const {
  return own(H5Screate_simple(static_cast<int>(extents.size()), sizes(extents).data(),
                              most.empty() ? nullptr : sizes(most).data()),
             "");
}

Hdf5File::Handle Hdf5File::selected(Handle whole, const Selection& selection) const {
  check(H5Sselect_hyperslab(whole, H5S_SELECT_SET, sizes(selection.begin).data(),
                            selection.step.empty() ? nullptr : sizes(selection.step).data(),
                            sizes(selection.count).data(), nullptr),
        "");
  return whole;
}

Hdf5File::Handle Hdf5File::string_type(std::size_t bytes) const {
  Handle type = own(H5Tcopy(H5T_C_S1), "");
  check(H5Tset_size(type, bytes), "");
  return type;
}

Hdf5File::Handle Hdf5File::links_with_groups() const {
  Handle links = own(H5Pcreate(H5P_LINK_CREATE), "");
  check(H5Pset_create_intermediate_group(links, 1), "");
  return links;
}

Hdf5File::Handle Hdf5File::dataset_options() const {
  Handle options = own(H5Pcreate(H5P_DATASET_CREATE), "");
  check(H5Pset_obj_track_times(options, false), "");
  return options;
}

bool Hdf5File::has(const std::string& name) const { return H5Lexists(file_, name.c_str(), H5P_DEFAULT) > 0; }

std::vector<std::string> Hdf5File::members(const std::string& group) const {
  std::vector<std::string> names;
  const auto keep = [](hid_t /*group*/, const char* name, const H5L_info_t* /*info*/, void* target) -> herr_t {
    static_cast<std::vector<std::string>*>(target)->emplace_back(name);
    return 0;
  };
  check(H5Literate(open(group), H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &names), group);
  return names;
}

std::vector<std::string> Hdf5File::growing_datasets(const std::string& group) const {
  std::vector<std::string> found;
  for (const std::string& member : members(group)) {
    const Handle object = open(group + member);
    if (H5Iget_type(object) == H5I_GROUP) {
      const std::vector<std::string> below = growing_datasets(concat(group, member, "/"));
      found.insert(found.end(), below.begin(), below.end());
    } else if (H5Pget_layout(own(H5Dget_create_plist(object), member)) == H5D_CHUNKED) {
      found.push_back(group + member);
    }
  }
  return found;
}

Shape Hdf5File::extents(const std::string& dataset) const {
  const Handle shape = own(H5Dget_space(open(dataset)), dataset);
  std::vector<hsize_t> found(check(H5Sget_simple_extent_ndims(shape), dataset));
  H5Sget_simple_extent_dims(shape, found.data(), nullptr);
  return {found.begin(), found.end()};
}

int Hdf5File::element_bytes(const std::string& dataset) const {
  return static_cast<int>(H5Tget_size(own(H5Dget_type(open(dataset)), dataset)));
}

std::pair<std::uint64_t, std::uint64_t> Hdf5File::place_of(const std::string& dataset) const {
  const Handle data = open(dataset);
  const haddr_t offset = H5Iget_type(data) == H5I_DATASET ? H5Dget_offset(data) : HADDR_UNDEF;
  if (offset == HADDR_UNDEF) return {};
  return {offset, offset + H5Dget_storage_size(data)};
}

std::vector<double> Hdf5File::numbers(const std::string& dataset) const {
  std::vector<double> values(product(extents(dataset)));
  if (!values.empty())
    check(H5Dread(open(dataset), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), dataset);
  return values;
}

std::vector<std::string> Hdf5File::strings(const std::string& dataset) const {
  const Handle data = open(dataset);
  const Handle type = own(H5Dget_type(data), dataset);
  check(H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0 ? 0 : -1, dataset);
  const std::size_t length = H5Tget_size(type);
  std::string bytes(product(extents(dataset)) * length, '\0');
  if (!bytes.empty()) check(H5Dread(data, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()), dataset);
  std::vector<std::string> found;
  for (std::size_t at = 0; at < bytes.size(); at += length) found.emplace_back(&bytes[at], strnlen(&bytes[at], length));
  return found;
}

std::vector<std::string> Hdf5File::attribute_names(const std::string& object) const {
  std::vector<std::string> names;
  const auto keep = [](hid_t /*object*/, const char* name, const H5A_info_t* /*info*/, void* target) -> herr_t {
    static_cast<std::vector<std::string>*>(target)->emplace_back(name);
    return 0;
  };
  check(H5Aiterate2(open(object), H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &names), object);
  return names;
}

std::optional<std::string> Hdf5File::text_attribute(const std::string& object, const std::string& name) const {
  if (check(H5Aexists(open(object), name.c_str()), name) == 0) return std::nullopt;
  const Handle attribute = own(H5Aopen(open(object), name.c_str(), H5P_DEFAULT), name);
  const Handle type = own(H5Aget_type(attribute), name);
  const bool one_value = H5Sget_simple_extent_npoints(own(H5Aget_space(attribute), name)) == 1;
  check(one_value && H5Tget_class(type) == H5T_STRING ? 0 : -1, name);
  if (H5Tis_variable_str(type) == 0) {
    std::string bytes(H5Tget_size(type), '\0');
    check(H5Aread(attribute, type, bytes.data()), name);
    return bytes.substr(0, bytes.find('\0'));
  }
  char* text = nullptr;
  check(H5Aread(attribute, type, &text), name);
  std::string value = text == nullptr ? "" : text;
  H5free_memory(text);
  return value;
}

std::optional<double> Hdf5File::number_attribute(const std::string& object, const std::string& name) const {
  if (check(H5Aexists(open(object), name.c_str()), name) == 0) return std::nullopt;
  const Handle attribute = own(H5Aopen(open(object), name.c_str(), H5P_DEFAULT), name);
  check(H5Sget_simple_extent_npoints(own(H5Aget_space(attribute), name)) == 1 ? 0 : -1, name);
  double value = 0;
  check(H5Aread(attribute, H5T_NATIVE_DOUBLE, &value), name);
  return value;
}

void Hdf5File::read(const std::string& dataset, const Selection& in_file, const Block& array) const {
  const Handle data = open(dataset);
  check(H5Dread(data, real_type(array.element_bytes), space(in_file.count),
                selected(own(H5Dget_space(data), dataset), in_file), H5P_DEFAULT, array.data),
        dataset);
}

void Hdf5File::remove(const std::string& name) {
  if (has(name)) check(H5Ldelete(file_, name.c_str(), H5P_DEFAULT), name);
}

void Hdf5File::rename(const std::string& name, const std::string& new_name) {
  remove(new_name);
  check(H5Lmove(file_, name.c_str(), file_, new_name.c_str(), H5P_DEFAULT, H5P_DEFAULT), new_name);
}

void Hdf5File::make_group(const std::string& name) {
  if (!has(name))
    const Handle group = own(H5Gcreate2(file_, name.c_str(), links_with_groups(), H5P_DEFAULT, H5P_DEFAULT), name);
}

Hdf5File::Handle Hdf5File::make_dataset(const std::string& name, std::int64_t type, const Handle& shape,
                                        const Handle& options) {
  remove(name);
  return own(H5Dcreate2(file_, name.c_str(), type, shape, links_with_groups(), options, H5P_DEFAULT), name);
}

void Hdf5File::make_array(const std::string& dataset, const Shape& extents, int element_bytes) {
  const Handle options = dataset_options();
  check(H5Pset_alloc_time(options, H5D_ALLOC_TIME_EARLY), dataset);
  check(H5Pset_fill_time(options, H5D_FILL_TIME_NEVER), dataset);
  make_dataset(dataset, real_type(element_bytes), space(extents), options);
}

void Hdf5File::write_numbers(const std::string& dataset, const Shape& extents, std::span<const double> values) {
  const Handle data = make_dataset(dataset, H5T_NATIVE_DOUBLE, space(extents), dataset_options());
  if (!values.empty()) check(H5Dwrite(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), dataset);
}

void Hdf5File::write_strings(const std::string& dataset, const std::vector<std::string>& strings) {
  std::size_t length = 256;
  for (const std::string& text : strings) length = std::max(length, text.size() + 1);
  std::string bytes;
  for (const std::string& text : strings) bytes.append(text).append(length - text.size(), '\0');
  const Handle type = string_type(length);
  const Handle data = make_dataset(dataset, type, space({std::ssize(strings)}), dataset_options());
  if (!bytes.empty()) check(H5Dwrite(data, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()), dataset);
}

void Hdf5File::append_rows(const std::string& dataset, const Shape& row, std::span<const double> values) {
  const auto with_rows = [&](std::int64_t rows) {
    Shape shape = row;
    shape.insert(shape.begin(), rows);
    return shape;
  };
  if (!has(dataset)) {
    const Shape chunk = with_rows(std::max<std::int64_t>(512 / product(row), 1));
    const Handle options = dataset_options();
    check(H5Pset_chunk(options, static_cast<int>(chunk.size()), sizes(chunk).data()), dataset);
    make_dataset(dataset, H5T_NATIVE_DOUBLE, space(with_rows(0), with_rows(static_cast<std::int64_t>(H5S_UNLIMITED))),
                 options);
  }
  const Shape before = extents(dataset);
  if (before.empty() || before != with_rows(before[0]))
    throw RunError("cannot add to ", dataset, " in ", path_,
                   ": its rows have another length. Choose another outputfile.");
  const Shape added = with_rows(std::ssize(values) / product(row));
  Shape begin(before.size(), 0);
  begin[0] = before[0];
  const Handle data = open(dataset);
  check(H5Dset_extent(data, sizes(with_rows(before[0] + added[0])).data()), dataset);
  check(H5Dwrite(data, H5T_NATIVE_DOUBLE, space(added), selected(own(H5Dget_space(data), dataset), {begin, {}, added}),
                 H5P_DEFAULT, values.data()),
        dataset);
  check(H5Dflush(data), dataset);
}

void Hdf5File::keep_rows(const std::string& dataset, std::int64_t rows) {
  Shape shape = extents(dataset);
  shape.at(0) = rows;
  check(H5Dset_extent(open(dataset), sizes(shape).data()), dataset);
}

void Hdf5File::write_attribute(const std::string& object, const std::string& name, std::int64_t type,
                               const void* value) {
  const Handle owner = open(object);
  const Handle attribute =
      own(H5Aexists(owner, name.c_str()) > 0
              ? H5Aopen(owner, name.c_str(), H5P_DEFAULT)
              : H5Acreate2(owner, name.c_str(), type, own(H5Screate(H5S_SCALAR), name), H5P_DEFAULT, H5P_DEFAULT),
          name);
  check(H5Awrite(attribute, type, value), name);
}

void Hdf5File::set_attribute(const std::string& object, const std::string& name, const std::string& value) {
  const bool fixed = mode_ == Mode::create_checked;
  const Handle type = string_type(fixed ? value.size() + 1 : H5T_VARIABLE);
  check(H5Tset_cset(type, H5T_CSET_UTF8), name);
  const char* text = value.c_str();
  write_attribute(object, name, type, fixed ? static_cast<const void*>(text) : static_cast<const void*>(&text));
}

void Hdf5File::set_attribute(const std::string& object, const std::string& name, double value) {
  write_attribute(object, name, H5T_NATIVE_DOUBLE, &value);
}

}  // namespace templat::detail
