#include "face/tensor.h"

#include <opencv2/core.hpp>

#include <array>

namespace likeness {

std::vector<float> ToTensor(const cv::Mat& rgb, const Preprocessing& preprocessing,
                            bool channels_last) {
  std::array<cv::Mat, 3> channels;
  cv::split(rgb, channels.data());
  if (preprocessing.bgr) std::swap(channels[0], channels[2]);
  std::vector<float> tensor(rgb.total() * channels.size());
  for (std::size_t i = 0; i < channels.size(); ++i) {
    const double deviation = preprocessing.deviation.at(i);
    cv::Mat plane(rgb.size(), CV_32F, &tensor[i * rgb.total()]);
    channels.at(i).convertTo(plane, CV_32F, 1 / (preprocessing.scale * deviation),
                             -preprocessing.mean.at(i) / deviation);
  }
  if (!channels_last) return tensor;
  return cv::Mat(cv::Mat(tensor).reshape(1, 3).t()).reshape(1, 1);
}

}  // namespace likeness
