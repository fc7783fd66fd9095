//===- SerialPort.cpp - A serial device, or a pseudo-terminal -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "SerialPort.h"

#include "llvm/Support/Errno.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <thread>
#include <unistd.h>
#include <utility>

using namespace llvm;
using namespace espalier::driver;
using std::chrono::milliseconds;

SerialPort::SerialPort(SerialPort &&other) noexcept
    : file(std::exchange(other.file, -1)),
      farEnd(std::exchange(other.farEnd, -1)), path(std::move(other.path)) {}

SerialPort::~SerialPort() {
  for (int each : {file, farEnd})
    if (each >= 0)
      ::close(each);
}

Error SerialPort::explain(const Twine &action) const {
  std::string cause =
      errno == ENOTTY ? "it is no serial port" : sys::StrError();
  return createStringError("cannot " + action + " '" + path + "': " + cause);
}

static bool makeRaw(int file, unsigned baud) {
  termios settings;
  if (::tcgetattr(file, &settings) != 0)
    return false;
  ::cfmakeraw(&settings);
  settings.c_cflag =
      (settings.c_cflag | CLOCAL | CREAD) & ~(CSTOPB | CRTSCTS | HUPCL);
  settings.c_iflag &= ~IXOFF;
  return ::cfsetspeed(&settings, baud) == 0 &&
         ::tcsetattr(file, TCSAFLUSH, &settings) == 0;
}

Expected<SerialPort> SerialPort::open(StringRef path, unsigned baud) {
  SerialPort port(-1, path.str());
  port.file =
      ::open(port.path.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  if (port.file < 0 || !::isatty(port.file))
    return port.explain("open");
  if (!makeRaw(port.file, baud))
    return port.explain("set " + Twine(baud) + " baud on");
  return port;
}

Expected<SerialPort> SerialPort::createPseudoTerminal() {
  SerialPort port(::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK), "/dev/ptmx");
  if (port.file < 0 || ::grantpt(port.file) != 0 || ::unlockpt(port.file) != 0)
    return port.explain("open");
  port.path = ::ptsname(port.file);
  port.farEnd = ::open(port.path.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC);
  if (port.farEnd < 0 || !makeRaw(port.farEnd, B38400))
    return port.explain("open");
  return port;
}

void SerialPort::pulseReset() const {
  // A pseudo-terminal has no such line.
  int line = TIOCM_RTS;
  for (unsigned long request : {TIOCMBIC, TIOCMBIS})
    if (::ioctl(file, request, &line) == 0)
      std::this_thread::sleep_for(milliseconds(50));
  ::tcflush(file, TCIFLUSH);
}

static int await(int file, short event, milliseconds patience) {
  pollfd request = {file, event, 0};
  return sys::RetryAfterSignal(-1, ::poll, &request, 1, int(patience.count()));
}

Error SerialPort::write(StringRef bytes, milliseconds patience) const {
  while (!bytes.empty()) {
    if (await(file, POLLOUT, patience) == 0) {
      errno = ETIMEDOUT;
      return explain("write to");
    }
    ssize_t count = ::write(file, bytes.data(), bytes.size());
    if (count < 0 && errno != EAGAIN && errno != EINTR)
      return explain("write to");
    bytes = bytes.drop_front(std::max<ssize_t>(count, 0));
  }
  ::tcdrain(file);
  return Error::success();
}

Expected<std::optional<std::string>> SerialPort::read(size_t most,
                                                      milliseconds patience) {
  if (await(file, POLLIN, patience) == 0)
    return "";
  std::string bytes(most, '\0');
  ssize_t count = sys::RetryAfterSignal(-1, ::read, file, bytes.data(), most);
  if (count == 0 || (count < 0 && errno == EIO))
    return std::nullopt;
  if (count < 0)
    return explain("read from");
  if (farEnd >= 0)
    ::close(std::exchange(farEnd, -1));
  bytes.resize(count);
  return bytes;
}
