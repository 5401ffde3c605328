// Working memory for calls that let go of the GIL, so that several threads can be in one object.
#pragma once

#include <functional>
#include <memory>
#include <vector>

namespace pdmcore::binding {

/// Keeps as many T as there have been callers at once. The GIL guards the list of idle ones.
template <typename T>
class Lender {
 public:
  explicit Lender(std::function<std::unique_ptr<T>()> make) : make_(std::move(make)) {}

  /// It must be made and destroyed with the GIL held.
  class Loan {
   public:
    explicit Loan(Lender& lender) : lender_(&lender), item_(lender.take()) {}
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() { lender_->idle_.push_back(std::move(item_)); }

    T& operator*() const { return *item_; }
    T* operator->() const { return item_.get(); }

   private:
    Lender* lender_;
    std::unique_ptr<T> item_;
  };

 private:
  std::unique_ptr<T> take() {
    if (idle_.empty()) return make_();
    std::unique_ptr<T> item = std::move(idle_.back());
    idle_.pop_back();
    return item;
  }

  std::function<std::unique_ptr<T>()> make_;
  std::vector<std::unique_ptr<T>> idle_;
};

}  // namespace pdmcore::binding
